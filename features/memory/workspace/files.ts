// The workspace's files are edited by people and agents at any time: a missing one is no error, and
// a write is whole or does not happen.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { WordedError } from "../../../core/ports/reason.ts";
import { writeAtomically } from "../../../core/system/files.ts";
import { decodeText, isText } from "../../../core/system/text.ts";

function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "EISDIR"].includes((error as { code?: string }).code ?? "");
}

/** A file's text, or nothing if it is not there. */
export function readText(path: string): string | undefined {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The lines with their endings, so that joining them gives the text again. */
export function linesOf(text: string): string[] {
  return text.split(/(?<=\n|\r(?!\n))/);
}

/** Replaces a file in one step. Text never replaces a file that could not be read as text. */
export function writeWhole(path: string, content: string | Uint8Array, mode?: number): void {
  if (typeof content === "string" && existsSync(path) && !isText(readFileSync(path))) {
    throw new WordedError({
      reason: `${path} is not saved as UTF-8. Send /workspace convert, or save it so.`,
      reasonZh: `${path} 不是 UTF-8 编码。请发送 /workspace convert，或把它另存为 UTF-8。`,
    });
  }
  writeAtomically(path, content, mode);
}

/** The files under a folder, sorted, as relative paths with `/`. Links are not followed. */
export function filesUnder(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .flatMap((entry) => {
        if (entry.isFile()) return [entry.name];
        if (!entry.isDirectory() || entry.name === ".git") return [];
        return filesUnder(join(folder, entry.name)).map((name) => `${entry.name}/${name}`);
      })
      .sort();
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}
