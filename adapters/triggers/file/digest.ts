// What a file holds, in a form that a copy, a restore or a change of attributes leaves the same.
import { createHash } from "node:crypto";
import { createReadStream, type Stats } from "node:fs";

const MOST_READ = 4 * 1024 * 1024;

/** An archive keeps whole seconds only. */
export function secondWritten({ mtime }: Stats): number {
  return Math.floor(mtime.getTime() / 1000);
}

/** A file that cannot be read whole also counts by when it was written. */
export async function digestOf(path: string, stats: Stats): Promise<string> {
  const hash = createHash("sha256").update(`${stats.size} `);
  let isWhole = stats.isFile() && stats.size <= MOST_READ;
  try {
    if (stats.isFile() && stats.size > 0) {
      const range = { start: Math.max(0, stats.size - MOST_READ), end: stats.size - 1 };
      for await (const chunk of createReadStream(path, range)) hash.update(chunk);
    }
  } catch {
    // It has gone, or is not ours to read. Its rule's work will say so, if that matters.
    isWhole = false;
  }
  if (!isWhole) hash.update(` ${secondWritten(stats)}`);
  return hash.digest("base64url").slice(0, 16);
}
