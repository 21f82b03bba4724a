// The names that a recogniser would otherwise mangle. It is a help, so a source that fails or
// dawdles is left out.

import { setTimeout as sleep } from "node:timers/promises";
import type { Awaitable } from "../../../core/domain/index.ts";
import type { Work } from "../../../core/kernel/index.ts";
import { git } from "../../../core/system/git.ts";

export type Named = Record<"projects" | "services" | "skills", () => Awaitable<{ name: string }[]>>;

export type Vocabulary = (work: Pick<Work, "trust" | "directory">) => Promise<string[]>;

const PATIENCE_MS = 1500;
const FRESH_MS = 300_000;
const MOST_OF_A_KIND = 15;
/** Whisper reads 224 tokens of a prompt. */
const MOST_CHARACTERS = 500;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N} ._/-]{0,39}$/u;

async function branches(directory: string): Promise<string[]> {
  const args = ["for-each-ref", "--sort=-committerdate", "--format=%(refname:short)", "refs/heads"];
  return (await git(directory, args, { timeoutMs: PATIENCE_MS })).split("\n");
}

export function createVocabulary(named: Named, workspace: string): Vocabulary {
  const lists = new Map<string, { at: number; names: Promise<string[]> }>();

  /** Listing the services probes each of them, so a list serves for a while. */
  function listed(kind: keyof Named): Promise<string[]> {
    const known = lists.get(kind);
    if (known && performance.now() - known.at < FRESH_MS) return known.names;
    const names = (async () => (await named[kind]()).map(({ name }) => name))();
    lists.set(kind, { at: performance.now(), names });
    return names;
  }

  return async ({ trust, directory = workspace }) => {
    const owners = trust === "owner" ? [listed("projects"), listed("services")] : [];
    const late = sleep(PATIENCE_MS, [], { ref: false });
    const kinds: string[][] = await Promise.all(
      [...owners, branches(directory), listed("skills")].map((source) =>
        Promise.race([source.catch(() => []), late]),
      ),
    );
    const isName = (name: string): boolean => NAME.test(name);
    const names = new Set(kinds.flatMap((kind) => kind.filter(isName).slice(0, MOST_OF_A_KIND)));
    let room = MOST_CHARACTERS;
    return [...names].filter((name) => {
      room -= name.length + ", ".length;
      return room >= 0;
    });
  };
}
