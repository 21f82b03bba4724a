import { existsSync, readlinkSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

export function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Removes all releases but those kept, and the packages that none of them uses. */
export async function prune(releases: string, kept: () => (string | undefined)[]): Promise<void> {
  const all = (await readdir(releases)).filter((name) => /^\d{8}-/.test(name));
  const keep = kept();
  for (const name of all) if (!keep.includes(name)) await remove(join(releases, name));
  const used = all
    .filter((name) => keep.includes(name))
    .map((name) => basename(dirname(readlinkSync(join(releases, name, "node_modules")))));
  const packages = join(releases, "packages");
  for (const name of existsSync(packages) ? await readdir(packages) : []) {
    if (!used.includes(name)) await remove(join(packages, name));
  }
}
