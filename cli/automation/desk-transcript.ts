// Whether a call has had its result, by the session's transcript. Dialogs that wait in a row are one
// spell of waiting to Claude Code, so nothing else shows that the first of them was answered.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";

interface Block {
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
}

const TAIL_BYTES = 2 ** 20;

function blocksOf(line: string): (Block & { at: number })[] {
  try {
    const { message, timestamp } = JSON.parse(line);
    return message.content.map((block: Block) => ({ ...block, at: Date.parse(timestamp) }));
  } catch {
    return []; // The line is cut, or holds no blocks.
  }
}

/** When in doubt the answer is no: a question that stays does less harm than one that never comes. */
export function watchResult(path: string, tool: string, input: unknown): () => Promise<boolean> {
  const began = Date.now();
  let known = 0;
  return async () => {
    try {
      const { size } = await stat(path);
      if (size === known) return false;
      known = size;
      const tail = await text(createReadStream(path, { start: Math.max(0, size - TAIL_BYTES) }));
      const blocks = tail.split("\n").flatMap(blocksOf);
      const call = blocks.findLast((it) => it.name === tool && isDeepStrictEqual(it.input, input));
      return blocks.some((it) => call?.id && it.tool_use_id === call.id && it.at > began);
    } catch {
      return false; // The session keeps no transcript.
    }
  };
}
