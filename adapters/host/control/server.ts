// The gateway's private socket. Whatever a caller sends or does, it harms only its own call.
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { reasonOf } from "../../../core/ports/log.ts";
import {
  type CallLine,
  LARGEST_CALL_BYTES,
  onLines,
  type ReplyLine,
  TOO_LARGE,
} from "./protocol.ts";

export interface Call extends CallLine {
  emit(value: unknown): void;
  /** Aborted when the caller hangs up, or the socket is closed. */
  signal: AbortSignal;
}
export type Handle = (call: Call) => Promise<unknown>;

/** A caller that has stopped reading is dropped, rather than buffered for without end. */
const LARGEST_BACKLOG_BYTES = 64 * 1024 * 1024;

/** The caller holds the home's lock, so a socket file that is already there is stale. */
export async function serveControl(
  path: string,
  handle: Handle,
): Promise<{ close(): Promise<void> }> {
  const open = new Set<Socket>();
  const server = createServer((socket) => {
    open.add(socket);
    socket.on("close", () => open.delete(socket));
    serve(socket, handle);
  });
  // Not `rm`, which looks at the file first: after a plain `stat` of a socket, Node 20 does not
  // follow the links in the next import's path, and a linked package then misses its own.
  await unlink(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  await once(server.listen({ path, backlog: 4096 }), "listening");
  chmodSync(path, 0o600);
  return {
    async close() {
      const closed = new Promise((done) => server.close(done));
      // Answers that are ready in this tick still leave.
      await new Promise(setImmediate);
      for (const socket of open) socket.destroy();
      await closed;
    },
  };
}

function serve(socket: Socket, handle: Handle): void {
  const hangUp = new AbortController();
  let taken = false;
  const send = (line: ReplyLine): void => {
    if (socket.writableLength > LARGEST_BACKLOG_BYTES) socket.destroy();
    if (socket.writable) socket.write(`${JSON.stringify(line)}\n`);
  };
  socket.on("error", () => socket.destroy()).on("close", () => hangUp.abort());
  socket.on("data", () => {
    if (socket.bytesRead <= LARGEST_CALL_BYTES) return;
    taken = true;
    send({ error: TOO_LARGE });
    socket.pause().destroySoon();
  });
  onLines(socket, async (line) => {
    if (taken) return;
    taken = true;
    try {
      const emit = (value: unknown): void => send({ emit: value ?? null });
      send({ result: await handle({ ...parseCall(line), emit, signal: hangUp.signal }) });
    } catch (error) {
      send({ error: reasonOf(error) });
    }
    socket.end();
  });
}

function parseCall(line: string): CallLine {
  try {
    const { name, input, token } = JSON.parse(line);
    const valid = typeof name === "string" && (token === undefined || typeof token === "string");
    if (valid) return { name, input, token };
  } catch {
    // The parser's message would quote the line, which may hold a secret.
  }
  throw new Error('A request is one line of JSON: {"name": "status", "input": {}}.');
}
