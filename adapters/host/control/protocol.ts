// One call for each connection: a JSON line in; any number of `emit` lines and one ending out.
import type { Socket } from "node:net";

export const LARGEST_CALL_BYTES = 8 * 1024 * 1024;
export const TOO_LARGE = "The request is over 8 MB. Put the text in a file, and send its path.";

export interface CallLine {
  name: string;
  input: unknown;
  token?: string;
}

export type ReplyLine = { emit: unknown } | { result: unknown } | { error: string };

export function onLines(socket: Socket, take: (line: string) => void): void {
  let begun = "";
  socket.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    for (const line of lines) take(line);
  });
}
