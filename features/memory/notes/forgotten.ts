// Git's history is not rewritten, so its lines that hold forgotten words are hidden wherever a
// change is shown. They are kept as hashes, so that the list holds nothing that was to be forgotten.
import type { Kernel } from "../../../core/kernel/index.ts";
import { git, PLAIN_DIFF } from "../../../core/system/git.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { openRepository } from "../../changes/index.ts";

export const GONE = "[…]";

export interface Forgotten {
  /** Notes the subjects and the lines of past commits that fit. */
  add(fits: (text: string) => boolean, entries: string[]): Promise<void>;
  /** Takes a patch, or a commit's subject. */
  hide(text: string): string;
}

/** What git or Spotter puts before a line's own text. */
const LEAD = /^(@@.*?@@ ?|[-+ ]|(Revert: )+)?/;
const QUOTING = /^(Revert: )*(Remember|Correct): /;

export function openForgotten(
  kernel: Pick<Kernel, "records" | "transaction">,
  directory: string,
): Forgotten {
  const records = kernel.records<true>("memory.forgotten");
  const ownText = (line: string): string => line.replace(LEAD, "").trim();
  const keyOf = (text: string): string => sha256(text, 16);

  return {
    async add(fits, entries) {
      if (!(await openRepository(directory).exists())) return;
      const log = ["log", "--format=%x01%s", "--patch", "--grep=^Spotter-Change: ", ...PLAIN_DIFF];
      const history = await git(directory, [...log, "--", "."], { accepts: [128] });
      const parts = new Set(entries.flatMap((it) => it.split(/\r?\n/).map((line) => line.trim())));
      const found = history.split("\x01").flatMap((commit) => {
        const [first = "", ...lines] = commit.split("\n");
        const subject = first.replace(/ \(run \d+\)$/, "");
        const holding = lines.map(ownText).filter((it) => it && (parts.has(it) || fits(it)));
        // Such a subject quotes the start of the fact, which may end before the words do.
        const isQuote = QUOTING.test(subject) && holding.length > 0;
        return isQuote || fits(subject) ? [ownText(subject), ...holding] : holding;
      });
      kernel.transaction(() => {
        for (const text of new Set(found)) records.set(keyOf(text), true);
      });
    },
    hide(text) {
      const keys = new Set(records.entries().map(([key]) => key));
      if (keys.size === 0) return text;
      const shown = (line: string): string =>
        keys.has(keyOf(ownText(line))) && !line.startsWith("diff --git ")
          ? `${LEAD.exec(line)?.[0] ?? ""}${GONE}`
          : line;
      return text.split("\n").map(shown).join("\n");
    },
  };
}
