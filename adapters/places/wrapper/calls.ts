// Calls of the far side's `spotter` command. They come in hex, as short lines inside the program's
// stderr: a write that short is never cut by another, so the rest of the stream stays whole.
import { PassThrough, type Readable } from "node:stream";
import { reasonOf } from "../../../core/ports/log.ts";
import { LARGEST_CALL_BYTES, TOO_LARGE } from "../../host/control/protocol.ts";
import { escaped } from "./far-side.ts";

export interface Reply {
  code: number;
  text: string;
}
export type Answer = (words: string[], input: string) => Promise<Reply>;

const START = "\u0002";
const LONGEST_LINE = 200;

/** Answers each call through `send`, and gives the stream without them. */
export function serveCalls(
  stderr: Readable,
  id: string,
  answer: Answer,
  send: (line: string) => void,
): Readable {
  const rest = new PassThrough();
  const line = new RegExp(`${START}${id}(\\w+) ([\\da-f ]*|\\.)\n`, "g");
  const calls = new Map<string, string>();

  async function reply(caller: string, hex: string): Promise<void> {
    const words = Buffer.from(hex, "hex").toString().split("\0");
    const input = words.pop() ?? "";
    const answering = isTooLarge(hex) ? Promise.reject(TOO_LARGE) : answer(words, input);
    const { code, text } = await answering.catch((error) => ({
      code: 1,
      text: `${reasonOf(error)}\n`,
    }));
    send(`reply ${caller} ${code}:${escaped(text.replaceAll("\0", ""))}\n`);
  }

  function take(_line: string, caller: string, piece: string): string {
    const hex = calls.get(caller) ?? "";
    if (piece === ".") {
      calls.delete(caller);
      void reply(caller, hex);
    } else if (!isTooLarge(hex)) calls.set(caller, hex + piece.replaceAll(" ", ""));
    return "";
  }

  let held = "";
  stderr.on("data", (data: Buffer) => {
    const text = (held + data.toString("latin1")).replace(line, take);
    const at = text.lastIndexOf(START);
    held = at >= 0 && text.length - at < LONGEST_LINE ? text.slice(at) : "";
    rest.write(text.slice(0, text.length - held.length), "latin1");
  });
  stderr.on("end", () => rest.end(held, "latin1"));
  return rest;
}

const isTooLarge = (hex: string): boolean => hex.length > 2 * LARGEST_CALL_BYTES;
