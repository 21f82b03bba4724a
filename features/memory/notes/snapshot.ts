// What a session knows from its start. The text depends on the files alone, so the prompt cache
// holds. Warm processes keep theirs until something that they were told is no longer in the files.
import { join } from "node:path";
import { type Reader, seesPrivate } from "../../../core/ports/audience.ts";
import { excerpt, fill } from "../../../core/ports/wording.ts";
import { scan } from "../../changes/index.ts";
import { readText } from "../workspace/index.ts";
import {
  dailyNotes,
  isShared,
  notesIn,
  SHARED_FILE,
  SHARED_FOLDER,
  toldFiles,
  topicNotes,
} from "./layout.ts";
import forOthers from "./prompts/snapshot-others.md?raw";
import forOwner from "./prompts/snapshot-owner.md?raw";

const MOST_TOPICS = 60;
const MOST_DAYS = 3;
/** A file that Spotter may not cap still cannot fill the context. */
const LONGEST = 16_000;

function withoutConcerns(text: string): string {
  const flagged = new Set(scan(text).map(({ line }) => line));
  const shown = (line: string, index: number): string =>
    flagged.has(index + 1) ? "(A line is withheld: it looks like a secret or an order.)" : line;
  return text.split("\n").map(shown).join("\n");
}

export class Snapshots {
  readonly #workspace: string;
  readonly #renew: () => void;
  /** The lines that some process has been given since the last renewal. */
  readonly #told = new Set<string>();
  readonly #local = new Set<string>();

  constructor(workspace: string, renew: () => void) {
    this.#workspace = workspace;
    this.#renew = renew;
  }

  /** `local` are further files to give whole, which belong to the session's directory. */
  for(reader: Reader, local: string[] = []): string {
    for (const path of local) this.#local.add(path);
    const mayKnow = (path: string): boolean => seesPrivate(reader) || isShared(path);
    const shared = notesIn(this.#workspace, SHARED_FOLDER);
    const files = [
      ...toldFiles(this.#workspace),
      ...local,
      ...shared.filter((path) => path === SHARED_FILE),
    ]
      .filter(mayKnow)
      .map((path) => {
        const lines = this.#lines(path);
        for (const line of lines) if (line.trim()) this.#told.add(line);
        const text = lines.join("\n").trim();
        const cut = text.length > LONGEST ? "\n(Cut here. Read the file for the rest.)" : "";
        const shown = withoutConcerns(text.slice(0, LONGEST).toWellFormed());
        return `<file path="${path}">\n${shown}${cut}\n</file>`;
      });
    const topics = [...shared, ...topicNotes(this.#workspace)]
      .filter((path) => path !== SHARED_FILE && !local.includes(path))
      .filter(mayKnow);
    const days = dailyNotes(this.#workspace);
    const index = [...topics.slice(0, MOST_TOPICS), ...days.slice(-MOST_DAYS)]
      .filter(mayKnow)
      .map((path) => `- ${path}: ${this.#titleOf(path)}`);
    if (topics.length > MOST_TOPICS) index.push("- and more beside them");
    return fill(seesPrivate(reader) ? forOwner : forOthers, {
      workspace: this.#workspace,
      files: files.join("\n"),
      index: withoutConcerns(index.join("\n")) || "(none yet)",
    });
  }

  renew(): void {
    this.#told.clear();
    this.#renew();
  }

  /** An added line is no correction: whoever added it knows it, and new sessions get it. */
  renewIfCorrected(): void {
    if (this.#told.size === 0) return;
    const present = new Set(
      [...toldFiles(this.#workspace), ...this.#local, SHARED_FILE].flatMap((path) =>
        this.#lines(path),
      ),
    );
    if ([...this.#told].some((line) => !present.has(line))) this.renew();
  }

  #lines(path: string): string[] {
    const text = readText(join(this.#workspace, path)) ?? "";
    return text.replace(/^\ufeff/, "").split(/\r\n?|\n/);
  }

  #titleOf(path: string): string {
    const lines = this.#lines(path);
    const described = lines.slice(0, 8).find((line) => line.startsWith("description:"));
    const first = described ?? lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? "";
    return excerpt(first.replace(/^(#+|description:)/, ""), 80);
  }
}
