// What /diff, /undo and /redo say about files and refs. Every path is named: in the text, or in a
// file that goes with it.

import { relative } from "node:path";
import type { Kernel, Message } from "../../../core/kernel/index.ts";
import { projectOf } from "../../../core/ports/people.ts";
import { code, literal } from "../../../core/ports/wording.ts";
import { isWithin } from "../../../core/system/paths.ts";
import { showInvisible } from "../../changes/index.ts";
import { titleOf } from "../../runs/index.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { RefMove } from "./repositories.ts";
import { type Change, toText } from "./tree.ts";
import type { Words } from "./wording.ts";

export const LISTED = 12;

/** A paragraph, or a list under a heading. An empty list is left out with its heading. */
export type Part = string | false | undefined | { heading?: string; lines: string[] };

function stateOf({ from, to }: { from?: unknown; to?: unknown }): keyof Words["states"] {
  if (from === undefined) return "added";
  return to === undefined ? "removed" : "changed";
}

export function nameOfTurn(runs: Kernel["runs"], id: number): string {
  const run = runs.get(id);
  const project = run && projectOf(run);
  return `#${id}${run ? ` “${titleOf(run)}”` : ""}${project ? ` (📁 ${literal(project)})` : ""}`;
}

export function button(
  verb: "undo" | "redo",
  { run }: Checkpoint,
  words: Words,
): Message["buttons"] {
  return [[{ label: words.labels[verb], command: `/${verb} ${run}` }]];
}

export class Replies {
  readonly #directory: string;
  readonly #words: Words;

  constructor(directory: string, words: Words) {
    this.#directory = directory;
    this.#words = words;
  }

  /** From the turn's directory, or whole where it lies outside it. */
  nameOf(path: string): string {
    const text = toText(path);
    return isWithin(this.#directory, text) ? relative(this.#directory, text) || "." : text;
  }

  paths(heading: string | undefined, paths: string[]): Part {
    return { heading, lines: paths.map((path) => this.#shown(path)) };
  }

  files(changes: Change[]): string[] {
    return changes.map((it) => `${this.#shown(it.path)} ${this.#words.states[stateOf(it)]}`);
  }

  refs(moves: RefMove[]): string[] {
    const { stays, commits, states } = this.#words;
    return moves.map((move) => {
      const done = move.to && move.commits ? commits(move.commits) : states[stateOf(move)];
      return `${this.ref(move)}: ${move.stays ? stays[move.stays] : done}`;
    });
  }

  ref({ folder, name }: RefMove): string {
    const short = code(showInvisible(toText(name).replace(/^refs\/(heads\/)?/, "")));
    const where = folder.replace(/\/\.git$/, "");
    const place = this.nameOf(where) === "." ? "" : ` (${this.#shown(where)})`;
    return `🌿 ${name ? short : this.#words.repository}${place}`;
  }

  compose(...parts: Part[]): Pick<Message, "text" | "file"> {
    const write = (most: number): string =>
      parts
        .map((part) => {
          if (typeof part !== "object") return part;
          const { heading, lines } = part;
          const more = lines.length > most ? [this.#words.more(lines.length - most)] : [];
          const items = [...lines.slice(0, most), ...more].map((line) => `- ${line}`);
          return items.length > 0 && [heading ?? [], items].flat().join("\n");
        })
        .filter(Boolean)
        .join("\n\n");
    const [text, whole] = [write(LISTED), write(Infinity)];
    if (text === whole) return { text };
    return { text, file: { name: "files.md", kind: "file", text: whole } };
  }

  #shown(path: string): string {
    return code(showInvisible(this.nameOf(path)));
  }
}
