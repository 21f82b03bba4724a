// The line to one CLI process, which hides that finding the session may take a second start.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import type { AgentSpec } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Exit, Launched } from "../../../core/ports/place.ts";
import { addDirectory, type Start } from "./launch.ts";
import type { Output, Result } from "./protocol.ts";

const STDERR_KEPT = 2000;

export interface Death extends Exit {
  stderr: string;
  /** It had begun to work. */
  cameUp: boolean;
  /** The CLI's own reason for not starting. */
  refusal?: Result;
}

export class ClaudeLink {
  /** Resolves after the last line. */
  readonly closed: Promise<Death>;
  private launched?: Launched;
  /** What a second start must be told again. Dropped once a process has taken it. */
  private unread: string[] | undefined = [];
  private ending = false;
  private added: string[] = [];

  constructor(
    private readonly spec: AgentSpec,
    private readonly start: Start,
    private readonly receive: (output: Output) => void,
  ) {
    this.closed = this.run();
  }

  send(message: object): void {
    const line = `${JSON.stringify(message)}\n`;
    // Answers belong to the process that asked.
    if (!("response" in message)) this.unread?.push(line);
    if (this.launched?.stdin.writable) this.launched.stdin.write(line);
  }

  async end(): Promise<void> {
    this.ending = true;
    await this.launched?.end();
    await this.closed;
  }

  private async run(): Promise<Death> {
    const { session, place, directory } = this.spec;
    if (this.start.luggage.length > 0) {
      try {
        const take = async (path: string) => (await place.upload?.(path, directory)) ?? path;
        const there = await Promise.all(this.start.luggage.map(take));
        this.added = there.map(addDirectory);
      } catch (error) {
        return { error: reasonOf(error), stderr: "", cameUp: false };
      }
      if (this.ending) return { stderr: "", cameUp: false };
    }
    const { id, state } = session;
    const [begin, resume] = [`--session-id=${id}`, `--resume=${id}`];
    let death = await this.attempt(state === "new" ? begin : resume);
    if (state === "saved") return death;
    // A session file with no turn in it can be neither resumed nor begun again.
    for (const next of [state === "new" ? resume : begin, `--session-id=${randomUUID()}`]) {
      const wrongGuess = isLost(death) || /already in use/.test(death.stderr);
      if (this.ending || death.cameUp || !wrongGuess) break;
      death = await this.attempt(next);
    }
    return death;
  }

  private async attempt(session: string): Promise<Death> {
    const { launch } = this.start;
    const args = [...launch.args, ...this.added, session];
    const launched = this.spec.place.launch({ ...launch, args });
    this.launched = launched;
    let stderr = "";
    let refusal: Result | undefined;
    launched.stdin.on("error", () => {}); // A broken pipe is reported as the exit that caused it.
    launched.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    for (const line of this.unread ?? []) launched.stdin.write(line);
    const lines = createInterface({ input: launched.stdout }).on("line", (line) => {
      const output = parse(line);
      if (output?.type === "result" && this.unread) refusal = output;
      else if (output) {
        if (beginsWork(output)) this.unread = undefined;
        this.receive(output);
      }
    });
    const read = new Promise((resolve) => lines.once("close", resolve));
    const [exit] = await Promise.all([launched.exited, read]);
    return { ...exit, stderr: stderr.trim(), cameUp: !this.unread, refusal };
  }
}

export function isLost({ refusal, stderr }: Death): boolean {
  const reason = refusal?.startup_failure_reason;
  return reason === "resume_target_not_found" || stderr.includes("No conversation found");
}

function beginsWork(output: Output): boolean {
  return (
    output.type === "command_lifecycle" || (output.type === "system" && output.subtype === "init")
  );
}

function parse(line: string): Output | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined; // A wrapper's banner, or the last line of a killed process.
  }
}
