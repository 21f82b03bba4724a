// Spotter's own copies of what was said, outside the ledger: logs, withheld lines, and the files
// that passed through a chat.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesUnder } from "../workspace/index.ts";

const FOLDERS = ["logs", "memory", "files"];
const MOST_BYTES = 32 * 1024 * 1024;

/** Each file is rewritten in place, since the log is open. */
export function eraseResidue(state: string, rewrite: (text: string) => string): void {
  for (const folder of FOLDERS.map((name) => join(state, name))) {
    for (const path of filesUnder(folder).map((name) => join(folder, name))) {
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      if (!size || size > MOST_BYTES) continue;
      const bytes = readFileSync(path);
      const text = isUtf8(bytes) ? bytes.toString() : "";
      const rest = rewrite(text);
      if (rest !== text) writeFileSync(path, rest);
    }
  }
}
