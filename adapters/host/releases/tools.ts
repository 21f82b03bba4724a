// The packages that a candidate is built and tested with. The checkout's are used if they are the
// ones that its lockfile names; otherwise a set is installed in the home, and the checkout is left.
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sha256 } from "../../../core/system/hash.ts";
import { locate, type Manifest, planPackages, readManifest } from "./packages.ts";
import { type Options, runWithoutPackages } from "./program.ts";

const INSTALL_LIMIT = 20 * 60_000;

function readLock(candidate: string): string {
  const file = join(candidate, "package-lock.json");
  return existsSync(file) ? readFileSync(file, "utf8") : "{}";
}

async function lend(folder: string, candidate: string): Promise<void> {
  await rm(join(candidate, "node_modules"), { force: true });
  await symlink(join(folder, "node_modules"), join(candidate, "node_modules"));
}

/** Links the checkout's packages into the candidate, and says whether they are the right ones. */
export async function borrowTools(source: string, candidate: string): Promise<boolean> {
  const { dependencies, devDependencies } = readManifest(candidate);
  const locked = (JSON.parse(readLock(candidate)) as { packages?: Record<string, Manifest> })
    .packages;
  const ranges = { ...locked?.[""]?.dependencies, ...locked?.[""]?.devDependencies };
  await lend(source, candidate);
  try {
    const direct = Object.entries({ ...dependencies, ...devDependencies }).every(
      ([name, range]) => {
        const folder = locate(name, candidate);
        const version = locked?.[`node_modules/${name}`]?.version;
        return folder && ranges[name] === range && readManifest(folder).version === version;
      },
    );
    const known = new Set(Object.entries(locked ?? {}).map(([at, it]) => identity(at, it.version)));
    const plan = [...planPackages(candidate)].filter(([, { extra }]) => !extra);
    return direct && plan.every(([at, { version }]) => known.has(identity(at, version)));
  } catch {
    return false; // A package is missing or damaged, which an install mends.
  }
}

function identity(at: string, version: string | undefined): string {
  return `${at.split("node_modules/").at(-1)}@${version}`;
}

/** The latest set is kept, since an install can take minutes. */
export async function installTools(candidate: string, options: Options): Promise<void> {
  const folder = join(dirname(candidate), "tools");
  // Spotter's own scripts need its source, which is not there.
  const manifest = JSON.stringify({ ...readManifest(candidate), scripts: undefined });
  const lock = readLock(candidate);
  const key = sha256(process.versions.modules + manifest + lock);
  const done = join(folder, "node_modules", `.installed-${key}`);
  if (!existsSync(done)) {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await writeFile(join(folder, "package.json"), manifest);
    await writeFile(join(folder, "package-lock.json"), lock);
    const install = ["npm", "install", "--include=dev", "--no-audit", "--no-fund"];
    await runWithoutPackages(install, { ...options, cwd: folder, limit: INSTALL_LIMIT });
    await mkdir(dirname(done), { recursive: true });
    await writeFile(done, "");
  }
  await lend(folder, candidate);
}
