// Calls the gateway over its socket. A call is sent once: one that was cut off may have been done.
import { stat } from "node:fs/promises";
import { connect } from "node:net";
import { LARGEST_CALL_BYTES, onLines, type ReplyLine, TOO_LARGE } from "./protocol.ts";

export class GatewayDown extends Error {
  /** `midway`: it had taken the call, and may have acted on it. */
  constructor(readonly midway = false) {
    super(
      midway
        ? "The gateway stopped before it answered. See `spotter status` and `spotter logs`."
        : "Spotter is not running. Start it with `spotter start`.",
    );
  }
}

export interface CallOptions {
  /** Makes the call that run's, and not the owner's. */
  token?: string;
  onEmit?(value: unknown): void;
  signal?: AbortSignal;
}

export async function callGateway<Result = unknown>(
  path: string,
  name: string,
  input?: unknown,
  { token, onEmit, signal }: CallOptions = {},
): Promise<Result> {
  await refuseImpostor(path);
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const call = `${JSON.stringify({ name, input, token })}\n`;
    if (Buffer.byteLength(call) > LARGEST_CALL_BYTES) throw new Error(TOO_LARGE);

    let connected = false;
    const socket = connect(path, () => {
      connected = true;
      socket.write(call);
    });
    const fail = (error: unknown): void => {
      reject(error);
      socket.destroy();
    };
    const abort = (): void => fail(signal?.reason);
    signal?.addEventListener("abort", abort);
    socket.on("error", ({ code }: NodeJS.ErrnoException) => {
      if (connected || code === "ENOENT" || code === "ECONNREFUSED") return; // `close` follows.
      fail(new Error(`Cannot reach the gateway at ${path} (${code}). Run \`spotter doctor\`.`));
    });
    socket.on("close", () => {
      signal?.removeEventListener("abort", abort);
      reject(new GatewayDown(connected));
    });
    onLines(socket, (line) => {
      try {
        const reply = JSON.parse(line) as ReplyLine;
        if ("emit" in reply) onEmit?.(reply.emit);
        else if ("error" in reply) fail(new Error(reply.error));
        else resolve(reply.result as Result);
      } catch (error) {
        fail(error);
      }
    });
  });
}

/** A long home's socket lies under /tmp, where another user could have put one first. */
async function refuseImpostor(path: string): Promise<void> {
  const user = process.getuid?.();
  if (!user || !path.startsWith("/tmp/")) return;
  // Not `statSync`, for the reason given in server.ts. A missing socket fails at the connection.
  const owner = await stat(path).then(
    ({ uid }) => uid,
    () => user,
  );
  if (owner !== user) throw new Error(`${path} belongs to another user. Run Spotter as that user.`);
}
