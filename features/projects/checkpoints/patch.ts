// A turn's changes as a patch.
import { chmod, mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { diffFolders } from "../../../core/system/git.ts";
import { clone } from "./objects.ts";
import type { CheckpointStore } from "./store.ts";
import { type Change, isFolder, isLink } from "./tree.ts";

const LONGEST_PATCH = 8 * 2 ** 20;
const MOST_COMPARED = 64 * 2 ** 20;

/** The changes are by the name that each is shown under. Nothing if it is too long to send. */
export async function patchOf(
  { objects, folder }: CheckpointStore,
  changes: Map<string, Change>,
): Promise<string | undefined> {
  const sizes = [...changes.values()].map(({ from, to }) => (from?.size ?? 0) + (to?.size ?? 0));
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_COMPARED) return undefined;
  const scratch = await mkdtemp(join(folder, "scratch-"));
  try {
    for (const side of ["from", "to"] as const) {
      await mkdir(join(scratch, side));
      for (const [name, { [side]: entry }] of changes) {
        if (!entry?.id || isFolder(entry)) continue;
        const path = join(scratch, side, name);
        await mkdir(dirname(path), { recursive: true });
        if (isLink(entry)) await symlink(objects.read(entry.id), path);
        else {
          await clone(objects.pathOf(entry.id), path);
          await chmod(path, 0o600 | (entry.mode & 0o100));
        }
      }
    }
    const patch = await diffFolders(scratch, ["from", "to"], "");
    return patch.length > LONGEST_PATCH ? undefined : patch;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
