// What people take out of long-term memory stays out, whatever housekeeping reads later. Such facts
// are kept as hashes, so that the list holds nothing that was to be forgotten.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Kernel } from "../../../core/kernel/index.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { type Commit, openRepository } from "../../changes/index.ts";
import { readText } from "../workspace/index.ts";
import { addFacts, factsOf, gistOf, newFacts, removeEntries } from "./entries.ts";
import { isLasting, lastingNotes, ROOT_FILES } from "./layout.ts";

export interface Changed {
  path: string;
  /** As last committed. */
  before: string;
}

export interface Corrections {
  retire(entries: string[]): void;
  isRetired(entry: string): boolean;
  /** The person has said it again. */
  pardon(entries: string[]): void;
  /** These edits are right: what they removed is retired, and what they added is pardoned. */
  follow(changed: Changed[]): void;
  /** The same for the commit that was just made. */
  followCommit(commit: Commit): Promise<void>;
  /** Takes retired facts out of housekeeping's edits. Default: all that are not committed. */
  vet(changed?: Changed[]): Promise<void>;
}

export function openCorrections(
  kernel: Pick<Kernel, "records" | "transaction">,
  directory: string,
): Corrections {
  const records = kernel.records<true>("memory.retired");
  const repository = openRepository(directory);
  const read = (path: string): string => readText(join(directory, path)) ?? "";
  const everything = (): string => lastingNotes(directory).map(read).join("\n\n");
  const keyOf = (entry: string): string => sha256(gistOf(entry), 16);
  const each = (entries: string[], work: (key: string) => void): void =>
    kernel.transaction(() => entries.map(keyOf).forEach(work));
  const retire = (entries: string[]): void => each(entries, (key) => records.set(key, true));
  const pardon = (entries: string[]): void => each(entries, (key) => records.delete(key));
  const isRetired = (entry: string): boolean => records.get(keyOf(entry)) === true;

  function versions(paths: string[], commit?: string): Promise<Changed[]> {
    const version = async (path: string): Promise<Changed> => ({
      path,
      before: await repository.textOf(path, commit),
    });
    return Promise.all(paths.filter(isLasting).map(version));
  }

  function compare(changed: Changed[]): { long: Changed[]; before: string; added: string[] } {
    const long = changed.filter(({ path }) => isLasting(path));
    const before = long.map((it) => it.before).join("\n\n");
    const added = newFacts(before, long.map(({ path }) => read(path)).join("\n\n"));
    return { long, before, added };
  }

  function follow(changed: Changed[]): void {
    const { before, added } = compare(changed);
    pardon(added);
    if (before) retire(newFacts(everything(), before));
  }

  return {
    retire,
    isRetired,
    pardon,
    follow,
    followCommit: async ({ id, files }) => follow(await versions(files, `${id}^`)),
    async vet(changed) {
      const { long, added } = compare(
        changed ?? (await versions(await repository.changed(["memory", ...ROOT_FILES]))),
      );
      const returned = new Set(added.filter(isRetired).map(gistOf));
      for (const { path, before } of long) {
        const file = join(directory, path);
        if (removeEntries(file, (entry) => returned.has(gistOf(entry))).length === 0) continue;
        // The wrong fact may have taken the place of the right one.
        addFacts(file, path, newFacts(everything(), before));
        if (!before && factsOf(read(path)).length === 0) rmSync(file);
      }
    },
  };
}
