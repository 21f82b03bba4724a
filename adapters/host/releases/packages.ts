// A release's own packages: a real copy of what it needs at run time, so that nothing done to the
// checkout's node_modules reaches it. Releases that need the same packages share one copy.
import { constants, existsSync, readFileSync, realpathSync } from "node:fs";
import {
  copyFile,
  link,
  mkdir,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  symlink,
} from "node:fs/promises";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { sha256 } from "../../../core/system/hash.ts";

export interface Manifest {
  name?: string;
  version?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

interface Placed {
  from: string;
  version: string | undefined;
  /** It comes with one of Spotter's optional packages. */
  extra: boolean;
}

/** Optional packages hold programs of hundreds of megabytes, which are linked and not copied. */
const LARGE = 16 * 2 ** 20;
const NEVER_RUN = /\.(ts|mts|cts|map|md|c|cc|cpp|h|hpp|o|a|mk)$/;

export function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Manifest;
}

/** The folder of a package, as Node finds it from `folder`. */
export function locate(name: string, folder: string): string | undefined {
  const here = join(folder, "node_modules", name);
  if (existsSync(join(here, "package.json"))) return realpathSync(here);
  return dirname(folder) === folder ? undefined : locate(name, dirname(folder));
}

/** Where each package that `release` needs must lie in the copy. Throws if one is not installed. */
export function planPackages(release: string): Map<string, Placed> {
  const plan = new Map<string, Placed>();
  const queue = [{ from: release, at: ".", extra: false }];
  const visible = (name: string, at: string): Placed | undefined =>
    plan.get(join(at, "node_modules", name)) ??
    (at === "." ? undefined : visible(name, dirname(at)));
  for (const user of queue) {
    const manifest = readManifest(user.from);
    const { dependencies = {}, optionalDependencies = {}, peerDependencies } = manifest;
    const wanted = { ...dependencies, ...optionalDependencies, ...peerDependencies };
    for (const name of Object.keys(wanted)) {
      const from = locate(name, user.from);
      const optional = name in optionalDependencies;
      if (!from && name in dependencies && !optional) {
        throw new Error(`${name}, which ${manifest.name} needs, is not installed.`);
      }
      const seen = visible(name, user.at);
      if (!from || seen?.from === from) continue;
      const at = join(seen ? user.at : ".", "node_modules", name);
      const extra = user.extra || (optional && user.at === ".");
      plan.set(at, { from, version: readManifest(from).version, extra });
      queue.push({ from, at, extra });
    }
  }
  return plan;
}

/** Points the release's `node_modules`, a link, at a copy under `packages/` beside it. */
export async function ownPackages(release: string): Promise<void> {
  const plan = planPackages(release);
  const versions = [...plan].map(([at, { version }]) => `${at}@${version}`).sort();
  const facts = JSON.stringify([process.versions.modules, process.arch, versions]);
  const own = join("..", "packages", sha256(facts, 16));
  const folder = join(release, own);
  if (!existsSync(folder)) {
    const draft = `${folder}.partial`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(join(draft, "node_modules"), { recursive: true });
    for (const [at, { from, extra }] of plan) await copyPackage(from, join(draft, at), extra);
    await rename(draft, folder);
  }
  const next = join(release, "node_modules.next");
  await rm(next, { force: true });
  await symlink(join(own, "node_modules"), next);
  await rename(next, join(release, "node_modules"));
}

async function copyPackage(from: string, to: string, extra: boolean, top = true): Promise<void> {
  await mkdir(to, { recursive: true });
  const entries = await readdir(from, { withFileTypes: true });
  const needed = entries.filter(({ name }) => !(top && name === "node_modules"));
  const copies = needed.map(async (entry) => {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (!entry.isDirectory() && NEVER_RUN.test(entry.name)) return;
    if (entry.isDirectory()) return copyPackage(source, target, extra, false);
    const isLarge = extra && (await stat(source)).size > LARGE;
    if (!isLarge) return copyFile(source, target, constants.COPYFILE_FICLONE);
    // A hard link outlives `rm -rf node_modules`, but cannot cross file systems.
    return link(source, target).catch(() => symlink(source, target));
  });
  await Promise.all(copies);
}

/**
 * Packages that the build loads and package.json does not name: most load only on demand, so a
 * trial start would not miss them. Those that `older` has are found in any call, such as `require`.
 */
export async function undeclaredImports(release: string, older: string): Promise<string[]> {
  const { dependencies, optionalDependencies } = readManifest(release);
  const declared = { ...dependencies, ...optionalDependencies };
  const imports =
    /(?:^import |^(?:import|export|\}).* from |\bimport\()"((?:@[\w.-]+\/)?\w[\w.:-]*)/gm;
  const known = Object.keys(readManifest(older).dependencies ?? {});
  const names = new Set<string>();
  for (const file of await readdir(join(release, "dist"))) {
    if (!file.endsWith(".js")) continue;
    const text = await readFile(join(release, "dist", file), "utf8");
    for (const [, name = ""] of text.matchAll(imports)) names.add(name);
    for (const name of known)
      if (text.includes(`("${name}")`) || text.includes(`("${name}/`)) names.add(name);
  }
  return [...names].filter((name) => !isBuiltin(name) && !(name in declared));
}
