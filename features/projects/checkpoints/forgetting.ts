// Erases the stored versions of files that hold forgotten words. The rest of each checkpoint stays,
// and /undo names such a file as one that it has no copy of.
import { rm } from "node:fs/promises";
import { setImmediate as breathe } from "node:timers/promises";
import type { CheckpointStore } from "./store.ts";
import { isFile, type State } from "./tree.ts";

export async function eraseVersions(
  { objects }: CheckpointStore,
  states: State[],
  [folder, fits]: [string, (text: string) => boolean],
): Promise<boolean> {
  const seen = new Set<string>();
  let hasErased = false;
  for (const state of states) {
    await breathe();
    for (const entry of [folder, ...state.below(folder)].map((path) => state.at(path))) {
      if (!entry?.id || !isFile(entry) || seen.has(entry.id)) continue;
      seen.add(entry.id);
      if (!objects.has(entry.id, entry.size) || !fits(objects.read(entry.id).toString())) continue;
      await rm(objects.pathOf(entry.id));
      hasErased = true;
    }
  }
  return hasErased;
}
