// What a cold start runs. A gateway never runs from the checkout, whose `dist/` the next build
// replaces: a build that is new since the last start is copied to a release, and is on probation.
import { fs, path, readJson, stamp, writeJson } from "./node.ts";
import { readState, type State } from "./state.ts";

export interface Start {
  home: string;
  /** The folder of the `spotter` command that was typed. */
  origin: string;
  /** Changes with each build there, and with Node's native interface. Unset: there is no build. */
  build: string | undefined;
  /** That folder is itself a release. */
  isRelease: boolean;
}

/** What a gateway reads from its own folder. */
export const PROGRAM = ["dist", "bin", "package.json", "skills", "memory", "todo"];
const PATIENCE = 60_000;

export function adopt({ home, origin, build, isRelease }: Start): State {
  const releases = path.join(home, "releases");
  const known = readState(releases);
  const intact = [known?.good ?? [], known?.earlier ?? []]
    .flat()
    .filter((name) => fs.existsSync(path.join(releases, name, "dist/gateway.js")));
  const [good, ...earlier] = intact;
  if (!known || !good) {
    if (!build) throw new Error(`there is no build in ${origin}`);
    return { origin, seen: build, good: copyBuild(origin, releases), earlier: [] };
  }
  const state = { ...known, good, earlier, origin: isRelease ? known.origin : origin };
  if (isRelease || !build || build === state.seen) return state;

  const running = state.trial?.release ?? good;
  const isFor = (name: string): boolean =>
    readJson<{ node: string }>(path.join(releases, name, "release.json"))?.node ===
    process.versions.modules;
  const isThisBuild = (name: string | undefined): boolean =>
    name !== undefined && isFor(name) && sameBuild(origin, path.join(releases, name));
  // A newer package lacks the changes made to this home's own checkout; `spotter update` merges.
  const hasOwnChanges =
    origin.includes("/node_modules/") && fs.existsSync(path.join(home, "source"));
  // So does a build from before the last restart, which leaves the checkout's `dist/` alone.
  const isOlder =
    origin === known.origin && builtAt(origin) < builtAt(path.join(releases, running));
  const isBehind = isFor(running) && (hasOwnChanges || isOlder);
  if (isBehind || isThisBuild(running) || isThisBuild(state.rollback?.from)) {
    return { ...state, seen: build };
  }
  const trial = { release: copyBuild(origin, releases), starts: 0, patience: PATIENCE };
  return { ...state, seen: build, trial };
}

function builtAt(folder: string): number {
  return fs.statSync(path.join(folder, "dist/gateway.js"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** The entry files name their chunks by content, so they stand for the whole build. */
function sameBuild(one: string, other: string): boolean {
  const read = (folder: string, file: string): string | false =>
    fs.existsSync(path.join(folder, file)) && fs.readFileSync(path.join(folder, file), "latin1");
  const programs = ["gateway.js", "cli.js", "supervisor.js"];
  const page = ["console/main.js", "console/style.css", "console/index.html"];
  const files = ["package.json", ...[...programs, ...page].map((it) => `dist/${it}`)];
  return files.every((file) => read(one, file) === read(other, file));
}

/** Its packages are links for now. The gateway replaces them with a copy once it is serving. */
function copyBuild(origin: string, releases: string): string {
  const name = stamp();
  const release = path.join(releases, name);
  fs.mkdirSync(release, { recursive: true });
  for (const entry of fs.readdirSync(origin, { withFileTypes: true })) {
    if (PROGRAM.includes(entry.name)) copy(origin, release, entry);
  }
  const manifest = readJson<Record<string, object>>(path.join(origin, "package.json"));
  const { createRequire } = process.getBuiltinModule("node:module");
  const searched = createRequire(path.join(origin, "package.json")).resolve.paths("any") ?? [];
  for (const used of Object.keys({
    ...manifest?.dependencies,
    ...manifest?.optionalDependencies,
  })) {
    const folder = searched.find((it) => fs.existsSync(path.join(it, used)));
    const link = path.join(release, "borrowed", used);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    // One that is missing is found once it has been installed, as SQLite is after a change of Node.
    fs.symlinkSync(path.join(folder ?? path.join(origin, "node_modules"), used), link);
  }
  fs.symlinkSync("borrowed", path.join(release, "node_modules"));
  const facts = { node: process.versions.modules, builtAt: builtAt(origin) };
  writeJson(path.join(release, "release.json"), facts, false);
  return name;
}

function copy(from: string, to: string, entry: { name: string; isDirectory(): boolean }): void {
  const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
  if (entry.isDirectory()) {
    fs.mkdirSync(target);
    for (const inner of fs.readdirSync(source, { withFileTypes: true })) {
      copy(source, target, inner);
    }
  } else if (!entry.name.endsWith(".map")) {
    fs.copyFileSync(source, target);
  }
}
