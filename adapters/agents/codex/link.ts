// JSON-RPC in lines, as `codex app-server` speaks it.
import { createInterface } from "node:readline";
import { reasonOf } from "../../../core/ports/log.ts";
import { AgentRefusal } from "../hosting.ts";
import type { Program } from "../program.ts";
import type { Notice, Request } from "./protocol.ts";

interface Message {
  id?: number | string;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

export interface Listener {
  notice(notice: Notice): void;
  answer(request: Request): Promise<object>;
}

const INTERNAL_ERROR = -32603;

export class CodexLink {
  /** Rejects after the last line. */
  readonly broken: Promise<never>;
  readonly #waiting = new Map<unknown, (reply: Message) => void>();
  #sent = 0;

  constructor(
    private readonly program: Program,
    private readonly listener: Listener,
  ) {
    const lines = createInterface({ input: program.stdout });
    lines.on("line", (line) => this.#receive(parse(line)));
    this.broken = new Promise((_, reject) =>
      lines.once("close", () => reject(new Error("It hung up."))),
    );
    this.broken.catch(() => {}); // Between turns, nobody needs to know.
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const id = ++this.#sent;
    const reply = new Promise<Message>((resolve) => this.#waiting.set(id, resolve));
    this.send({ id, method, params });
    const { result, error } = await Promise.race([reply, this.broken]);
    if (error) throw new AgentRefusal({ kind: "other", message: `Codex: ${error.message}` });
    return result as Result;
  }

  send(message: object): void {
    if (this.program.stdin.writable) this.program.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #receive(message: Message): void {
    const { id, method } = message;
    if (method === undefined) {
      this.#waiting.get(id)?.(message);
      this.#waiting.delete(id);
    } else if (id === undefined) {
      this.listener.notice(message as Notice);
    } else {
      this.listener.answer(message as Request).then(
        (result) => this.send({ id, result }),
        (error) => this.send({ id, error: { code: INTERNAL_ERROR, message: reasonOf(error) } }),
      );
    }
  }
}

function parse(line: string): Message {
  try {
    return line.startsWith("{") ? JSON.parse(line) : {};
  } catch {
    return {}; // A wrapper's banner, or the last line of a killed process.
  }
}
