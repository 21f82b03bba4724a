// The names that a recogniser would otherwise mangle. It is a help, so a source that fails or
// dawdles is left out.
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Work } from "../../../core/kernel/index.ts";

export interface VocabularyNeeds {
  /** Calls a request that lists things with names. */
  list(request: string): Promise<unknown>;
  workspace: string;
  env: Record<string, string>;
}

export type Vocabulary = (work: Pick<Work, "trust" | "directory">) => Promise<string[]>;

const PATIENCE_MS = 1500;
const FRESH_MS = 300_000;
const MOST_OF_A_KIND = 15;
/** Whisper reads 224 tokens of a prompt. */
const MOST_CHARACTERS = 500;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N} ._/-]{0,39}$/u;

export function createVocabulary({ list, workspace, env }: VocabularyNeeds): Vocabulary {
  const lists = new Map<string, { at: number; names: Promise<unknown[]> }>();

  /** Listing the services probes each of them, so a list serves for a while. */
  function listed(request: string): Promise<unknown[]> {
    const known = lists.get(request);
    if (known && performance.now() - known.at < FRESH_MS) return known.names;
    const names = list(request).then((items) =>
      Array.isArray(items) ? items.map((item) => item?.name) : [],
    );
    lists.set(request, { at: performance.now(), names });
    return names;
  }

  async function branches(cwd: string): Promise<string[]> {
    const args = [
      "for-each-ref",
      "--sort=-committerdate",
      "--format=%(refname:short)",
      "refs/heads",
    ];
    const { stdout } = await promisify(execFile)("git", args, { cwd, env, timeout: PATIENCE_MS });
    return stdout.split("\n");
  }

  return async ({ trust, directory = workspace }) => {
    const owners = trust === "owner" ? [listed("projects.list"), listed("services.list")] : [];
    const late = sleep(PATIENCE_MS, [], { ref: false });
    const kinds: unknown[][] = await Promise.all(
      [...owners, branches(directory), listed("skills.list")].map((source) =>
        Promise.race([source.catch(() => []), late]),
      ),
    );
    const isName = (name: unknown): name is string => typeof name === "string" && NAME.test(name);
    const names = new Set(kinds.flatMap((kind) => kind.filter(isName).slice(0, MOST_OF_A_KIND)));
    let room = MOST_CHARACTERS;
    return [...names].filter((name) => {
      room -= name.length + ", ".length;
      return room >= 0;
    });
  };
}
