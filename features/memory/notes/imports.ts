// There is one memory. What Claude Code has noted by itself, as it goes on doing in a terminal, is
// copied into it entry by entry. Each entry comes once, so one that was corrected or forgotten here
// stays so, and the originals are changed by nothing but forgetting.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Base } from "../../../core/domain/index.ts";
import type { Records } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { readText, writeWhole } from "../workspace/index.ts";
import type { Committer } from "./committer.ts";
import { entriesOf, removeEntries } from "./entries.ts";
import { LONG, notesIn } from "./layout.ts";

export interface AgentMemory {
  /** The folders in which the agent may keep notes on that directory. */
  foldersOf(directory: string): string[];
  /** The projects' directories. */
  directories(): string[];
}

interface Copied {
  /** The original's time and size. */
  stamp: string;
  /** A hash of each entry that it held. */
  entries: string[];
}

interface Original {
  file: string;
  /** Its copy, from the workspace. */
  path: string;
  stamp: string;
}

const hashOf = (text: string): string => sha256(text.trim(), 12);

/** The end of the folder's name tells a reader which project it is, and the hash keeps two apart. */
function copyOf(folder: string): string {
  const name = basename(dirname(folder)).split(/\W+/).at(-1) || "notes";
  return `${LONG}/claude/${name}-${hashOf(folder).slice(0, 4)}`;
}

function originalsIn(folder: string): Original[] {
  return notesIn(folder, ".").flatMap((name) => {
    const file = join(folder, name);
    const found = statSync(file, { throwIfNoEntry: false });
    const path = join(copyOf(folder), name);
    return found ? { file, path, stamp: `${found.mtimeMs} ${found.size}` } : [];
  });
}

export class Imports {
  readonly #base: Base;
  readonly #agent: AgentMemory;
  readonly #committer: Pick<Committer, "change">;
  /** By the original's path. */
  readonly #copied: Records<Copied>;

  constructor(base: Base, agent: AgentMemory, committer: Pick<Committer, "change">) {
    this.#base = base;
    this.#agent = agent;
    this.#committer = committer;
    this.#copied = base.kernel.records("memory.imports");
  }

  /** Copies what is new, for the workspace, the projects and `directory`. Never rejects. */
  async update(directory?: string): Promise<void> {
    const { home, log } = this.#base;
    const directories = [home.workspace, ...this.#agent.directories(), directory ?? home.workspace];
    const changed = [...new Set(directories.flatMap((it) => this.#foldersOf(it)))]
      .flatMap((folder) => this.#tried(folder, () => originalsIn(folder)) ?? [])
      .filter(({ file, stamp }) => this.#copied.get(file)?.stamp !== stamp);
    if (changed.length === 0) return;
    await this.#committer
      .change(() => ({
        result: undefined,
        subject: "Take in Claude Code's own notes",
        paths: changed
          .filter((it) => this.#tried(it.file, () => this.#copy(it)))
          .map((it) => it.path),
      }))
      .catch((error) => log.warn("Claude Code's notes were not taken in", { error }));
  }

  /** The copies of the notes that the agent itself would put into each session there. */
  indexesOf(directory = this.#base.home.workspace): string[] {
    return this.#foldersOf(directory)
      .map((folder) => `${copyOf(folder)}/MEMORY.md`)
      .filter((path) => existsSync(join(this.#base.home.workspace, path)));
  }

  /** Erases from the originals too, or a session in a terminal would still know it. Gives those that it could not change. */
  forget(fits: (text: string) => boolean): string[] {
    return this.#copied.entries().flatMap(([file]) => {
      const isErased = this.#tried(file, () => removeEntries(file, fits));
      return isErased ? [] : [file];
    });
  }

  /** The agent may have been told to keep its notes in the workspace, where they are ours already. */
  #foldersOf(directory: string): string[] {
    const own = join(this.#base.home.workspace, "memory");
    return this.#agent
      .foldersOf(directory)
      .filter((folder) => !`${folder}/`.startsWith(`${own}/`) && !own.startsWith(`${folder}/`));
  }

  /** Says whether the copy has changed. */
  #copy({ file, path, stamp }: Original): boolean {
    const target = join(this.#base.home.workspace, path);
    const before = readText(target) ?? "";
    const original = entriesOf(readText(file) ?? "");
    const entries = original.map(hashOf);
    const [known, present] = [new Set(this.#copied.get(file)?.entries), new Set(entries)];
    // What was taken out of the original was wrong, or has been reworded.
    const kept = entriesOf(before).filter(
      (it) => !known.has(hashOf(it)) || present.has(hashOf(it)),
    );
    const had = new Set([...known, ...kept.map(hashOf)]);
    const added = original.filter((it) => it.trim() && !had.has(hashOf(it)));
    const after =
      known.size === 0 && !before
        ? original.join("")
        : added.reduce((text, it) => `${text.trimEnd()}\n\n${it.trimEnd()}\n`, kept.join(""));
    if (after !== before) writeWhole(target, after);
    this.#copied.set(file, { stamp, entries });
    return after !== before;
  }

  /** One file that cannot be read or written does not keep the others out. */
  #tried<Result>(path: string, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.#base.log.warn("A note of Claude Code's was left", { path, reason: reasonOf(error) });
      return undefined;
    }
  }
}
