// A warm CLI process. All that it says belongs to exactly one turn: the one that was asked for, or
// an unprompted one that is opened for it. A turn ends on the result of its own prompt alone.
import { randomUUID } from "node:crypto";
import type { Failure } from "../../../core/kernel/index.ts";
import {
  type AgentEvent,
  type AgentProcess,
  type AgentSpec,
  type Prompt,
  slashCommandOf,
} from "../../../core/ports/agent.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Scope } from "../../../core/ports/scope.ts";
import { ASK_TOTALS, Costs } from "./costs.ts";
import { failureOf, failureOfDeath, hasFailed } from "./failures.ts";
import { signInCommand } from "./installation.ts";
import { type Machine, prepare } from "./launch.ts";
import { ClaudeLink } from "./link.ts";
import { callIdOf, present, type Request, refusal } from "./permissions.ts";
import { userMessage } from "./prompt.ts";
import type { Account, Output, Result, SettingsInForce, System } from "./protocol.ts";
import type { Sandbox } from "./sandbox.ts";
import { serveTools } from "./tools.ts";
import { configFolder, TranscriptWatch } from "./transcripts.ts";
import { type Outcome, shortModel, Turn } from "./turn.ts";

/** A CLI that has not stopped by then is ended. */
const STOP_MS = 10_000;
/** How long a turn that only serves a background subagent waits for its next call. */
const LINGER_MS = 2000;
const ASK_SETTINGS = { subtype: "get_settings" };
const ASIDE = "aside-";
const STOPPED = "The person stopped this turn.";

export class ClaudeProcess implements AgentProcess {
  private link?: ClaudeLink;
  private transcript?: TranscriptWatch;
  private sandbox?: Sandbox;
  /** The sandbox's settings that were last sent, and the CLI's word that they hold. */
  private confined?: { settings: string; done: Promise<void> };
  /** Those who wait for the answer to a control request, by its id. */
  private readonly awaiting = new Map<string, (error?: string, text?: string | null) => void>();
  /** Why it takes no more turns. */
  private death?: Failure;
  private closing = false;
  private current?: Turn;
  /** Unprompted turns that nobody reads yet. */
  private unclaimed: Turn[] = [];
  private readonly requests = new Map<string, Request>();
  /** The CLI is between an `init` and a `result`. */
  private working = false;
  private backgroundTasks = 0;
  private subscription = false;
  /** The CLI tells of a usage limit once, however many turns that refuses. */
  private limitEndsAt = 0;
  private readonly costs: Costs;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly spec: AgentSpec,
    private readonly machine: Machine,
    private readonly log: Log,
  ) {
    const { installation, environment } = machine;
    const isNew = spec.session.state === "new";
    this.costs = new Costs(isNew);
    if (!installation.path && spec.place.sharesFiles) {
      const message = `${installation.missing}\nOn the computer, run: ${installation.fix}`;
      this.death = { kind: "unavailable", message };
      return;
    }
    try {
      const start = prepare(spec, machine);
      if (spec.place.sharesFiles) {
        this.transcript = new TranscriptWatch(configFolder({ ...environment, ...spec.env }));
        this.transcript.caughtUp(spec.session.id);
      }
      this.link = new ClaudeLink(spec, start, (output) => this.receiveSafely(output));
      this.control("greeting", start.greeting);
      this.sandbox = start.sandbox;
      if (this.sandbox) this.control("settings", ASK_SETTINGS);
      if (!isNew) this.control("totals", ASK_TOTALS);
      void this.link.closed.then((death) => this.died(failureOfDeath(death)));
    } catch (error) {
      const message = `Claude Code could not start: ${reasonOf(error)}`;
      this.death = { kind: "unavailable", message };
    }
  }

  turn(prompt: Prompt | undefined, signal: AbortSignal): AsyncIterable<AgentEvent> {
    // A prompt takes over an unprompted turn that is under way, which may be waiting for a reader.
    const claimed = prompt ? this.unclaimed.find((it) => !it.ended) : this.unclaimed[0];
    this.unclaimed = this.unclaimed.filter((it) => it !== claimed);
    const turn = claimed ?? new Turn();
    if (!claimed && (!prompt || signal.aborted))
      turn.emit({ type: "end", stopped: signal.aborted });
    else if (!claimed && this.death) turn.emit({ type: "end", failure: this.death });
    else if (!claimed && this.current) {
      turn.emit({ type: "end", failure: { kind: "other", message: "A turn is under way." } });
    } else if (prompt && !signal.aborted) {
      clearTimeout(this.timer);
      this.current = turn;
      if (this.sandbox) this.control("settings", ASK_SETTINGS);
      // An accepted plan has ended the mode, for its own turn only.
      if (this.spec.mode === "plan") this.setMode("plan");
      turn.awaited = this.write(prompt);
    }
    const stop = (): void => this.stop(turn);
    if (signal.aborted) stop();
    else signal.addEventListener("abort", stop, { once: true });
    return (async function* () {
      try {
        yield* turn.events();
      } finally {
        signal.removeEventListener("abort", stop);
        stop();
      }
    })();
  }

  steer(prompt: Prompt): void {
    const turn = this.current;
    if (!turn || turn.stopping) return;
    const known = [...turn.offered.values(), ...turn.held.map((it) => it.id)];
    if (!known.includes(prompt.id)) turn.held.push(prompt);
    if (!this.working && !turn.awaited && this.requests.size === 0) this.finish({});
    else if (turn.calls.size > 0) this.offer(turn);
  }

  confine(scope: Scope): Promise<void> {
    const sandbox = this.sandbox?.settings(scope);
    if (!sandbox) return Promise.resolve();
    const settings = JSON.stringify(sandbox);
    if (this.confined?.settings === settings) return this.confined.done;
    const done = new Promise<void>((resolve, reject) => {
      const id = randomUUID();
      this.awaiting.set(id, (error) => (error ? reject(new Error(error)) : resolve()));
      this.control(id, { subtype: "apply_flag_settings", settings: { sandbox } });
    });
    this.confined = { settings, done };
    return done;
  }

  askAside(question: string, signal: AbortSignal): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.death) throw new Error(this.death.message);
      const id = ASIDE + randomUUID();
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      this.awaiting.set(id, (error, text) =>
        text ? resolve(text) : reject(new Error(error ?? "Claude Code said nothing.")),
      );
      this.control(id, { subtype: "side_question", question });
    });
  }

  usable(): boolean {
    if (this.death || this.closing) return false;
    // A host that was allowed for one turn must be asked about in the next.
    if (this.sandbox?.hasHost && !this.current && !this.busy()) return false;
    try {
      return this.current !== undefined || !this.transcript?.movedOn();
    } catch (error) {
      this.log.warn("Claude's session file cannot be read", { reason: reasonOf(error) });
      return false;
    }
  }

  busy(): boolean {
    const unread = this.unclaimed.some((turn) => !turn.ended);
    return !this.death && (this.backgroundTasks > 0 || unread);
  }

  async close(): Promise<void> {
    this.closing = true;
    await this.link?.end();
  }

  /** The CLI ignores an id that it has seen, even a cancelled one, so each writing has its own. */
  private write(prompt: Prompt): string {
    const uuid = randomUUID();
    this.link?.send(userMessage(prompt, uuid));
    return uuid;
  }

  private control(id: string, request: object): void {
    this.link?.send({ type: "control_request", request_id: id, request });
  }

  private setMode(mode: "plan" | "default"): void {
    this.control("mode", { subtype: "set_permission_mode", mode });
  }

  private respond(id: string, response: object): void {
    this.link?.send({
      type: "control_response",
      response: { subtype: "success", request_id: id, response },
    });
  }

  /** Written at any other time than during a call, a prompt would start a turn of its own. */
  private offer(turn: Turn): void {
    if (!this.working) return;
    for (let next = turn.held[0]; next && !slashCommandOf(next.text); next = turn.held[0]) {
      turn.offered.set(this.write(next), next.id);
      turn.held.shift();
    }
  }

  private stop(turn: Turn): void {
    if (turn !== this.current || turn.stopping) return;
    turn.stopping = true;
    this.control("stop", { subtype: "interrupt", cancel_queued: true });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.close(), STOP_MS);
  }

  private receiveSafely(output: Output): void {
    try {
      this.receive(output);
    } catch (error) {
      // Going on might leave the CLI waiting for an answer, in silence.
      const message = `Claude Code sent a ${output.type} that Spotter cannot read: ${reasonOf(error)}`;
      this.death ??= { kind: "crash", message };
      void this.link?.end();
    }
  }

  private receive(output: Output): void {
    const turn = this.current;
    switch (output.type) {
      case "stream_event":
        turn?.stream(output);
        break;
      case "assistant":
        if (!output.parent_tool_use_id) this.transcript?.noteOwn(output.uuid);
        turn?.message(output);
        break;
      case "user":
        for (const block of Array.isArray(output.message.content) ? output.message.content : []) {
          const { tool_use_id: id = "", is_error: failed = false } = block;
          if (turn?.calls.delete(id)) turn.emit({ type: "result", id, failed });
        }
        this.linger();
        break;
      case "system":
        this.onSystem(output);
        break;
      case "rate_limit_event":
        turn?.limits(output.rate_limit_info);
        this.limitEndsAt = turn?.resetsAt ?? 0;
        break;
      case "command_lifecycle":
        if (turn) this.onLifecycle(turn, output.command_uuid, output.state);
        break;
      case "result":
        this.working = false;
        if (turn) this.onResult(turn, output);
        break;
      case "control_request":
        this.onRequest(output);
        break;
      case "control_cancel_request":
        this.withdraw(output.request_id);
        break;
      case "control_response": {
        const { request_id: id, response, error } = output.response;
        this.awaiting.get(id)?.(error, response?.response);
        this.awaiting.delete(id);
        if (id === "settings") this.sandbox?.learn(response as SettingsInForce | undefined);
        if (id === "totals") this.costs.beginAt(response?.session?.model_usage);
        if (id === "greeting" && error) throw new Error(error);
        if (id === "greeting") this.subscription = isSubscription(response?.account);
        if (id === "stop" && turn?.stopping && !this.working && !turn.awaited) this.finish({});
        break;
      }
      default:
        turn?.active();
    }
  }

  private onSystem(output: System): void {
    if (output.subtype === "background_tasks_changed") this.backgroundTasks = output.tasks.length;
    else if (output.subtype === "compact_boundary") this.current?.emit({ type: "compacted" });
    else if (output.subtype === "permission_denied") {
      // With no classifier it would refuse every further call, and ask nobody.
      if (output.decision_reason_code?.startsWith("auto_mode_no_check")) this.setMode("default");
    } else if (output.subtype === "api_retry") {
      const reason = [output.error.replaceAll("_", " "), output.error_status].join(" ").trim();
      this.current?.emit({ type: "retry", reason, waitMs: Math.round(output.retry_delay_ms) });
    } else if (output.subtype === "init") {
      this.working = true;
      const turn = this.current ?? this.unprompted();
      turn.model = output.model;
      if (this.spec.session.state === "saved") this.announceSession(turn, output.session_id);
    } else this.current?.active();
  }

  private announceSession(turn: Turn, id: string): void {
    turn.emit({ type: "session", id, model: turn.model && shortModel(turn.model) });
  }

  private onLifecycle(turn: Turn, uuid: string, state: string): void {
    const steered = turn.offered.get(uuid);
    if (state === "started" && uuid === turn.awaited) turn.started = true;
    else if (state === "started" && steered) {
      turn.offered.delete(uuid);
      turn.emit({ type: "taken", id: steered });
      // It missed the last boundary and has begun a turn of the CLI's, which this one takes in.
      if (turn.outcome) [turn.awaited, turn.outcome] = [uuid, undefined];
      if (turn.stopping) this.control("stop", { subtype: "interrupt", cancel_queued: true });
    } else if (state === "cancelled" && steered) {
      turn.offered.delete(uuid);
      if (turn.outcome && turn.offered.size === 0) this.finish(turn.outcome);
    } else if (state === "cancelled" && uuid === turn.awaited && !turn.outcome) {
      turn.awaited = undefined;
      if (!this.working) this.finish({ stopped: true });
    }
  }

  private onResult(turn: Turn, result: Result): void {
    turn.charge(result, this.costs.since(result), this.subscription);
    const own = result.user_message_uuids?.includes(turn.awaited ?? "") ?? !result.origin;
    if (turn.awaited && !turn.started && !own) return;
    turn.conclude(result);
    if (this.spec.session.state !== "saved") this.announceSession(turn, result.session_id);
    this.transcript?.caughtUp(result.session_id);
    const { error, resetsAt = this.limitEndsAt > Date.now() ? this.limitEndsAt : undefined } = turn;
    const typed = this.spec.place.sharesFiles ? this.machine.installation.typed : "claude";
    const signIn = signInCommand({ ...this.machine.installation, typed });
    turn.outcome = hasFailed(result)
      ? { failure: failureOf(result, { error, resetsAt, signIn }) }
      : {};
    if (turn.offered.size === 0) this.finish(turn.outcome);
    for (const uuid of turn.offered.keys()) {
      this.control(uuid, { subtype: "cancel_async_message", message_uuid: uuid });
    }
  }

  private onRequest({ request_id: id, request }: Output & { type: "control_request" }): void {
    if (request.subtype === "mcp_message") {
      void serveTools(this.spec.tools, request).then((it) =>
        this.respond(id, { mcp_response: it }),
      );
    } else if (request.subtype === "hook_callback" || request.subtype === "can_use_tool") {
      this.ask(id, request);
    } else {
      const response = { subtype: "error", request_id: id, error: "Spotter cannot do this." };
      this.link?.send({ type: "control_response", response });
    }
  }

  private ask(id: string, request: Request): void {
    if (this.closing || this.current?.stopping) {
      this.respond(id, refusal(request, STOPPED));
      return;
    }
    if (this.isOfAside(request)) {
      this.respond(id, refusal(request, "A side question is answered without tools."));
      return;
    }
    const turn = this.current ?? this.unprompted();
    this.requests.set(id, request);
    present(
      request,
      turn,
      { directory: this.spec.directory, sandbox: this.sandbox },
      (response) => {
        if (turn.ended || !this.requests.delete(id)) return;
        this.respond(id, turn.stopping ? refusal(request, STOPPED) : response);
        this.linger();
      },
    );
    this.offer(turn);
  }

  private isOfAside(request: Request): boolean {
    if (request.subtype !== "hook_callback") return false;
    const { agent_id: agent, agent_type: type } = request.input;
    return Boolean(agent && !type) && [...this.awaiting.keys()].some((it) => it.startsWith(ASIDE));
  }

  private withdraw(id: string): void {
    const request = this.requests.get(id);
    this.requests.delete(id);
    if (request) this.current?.emit({ type: "withdrawn", id: callIdOf(request) });
    this.linger();
  }

  private unprompted(): Turn {
    const turn = new Turn();
    this.current = turn;
    this.unclaimed.push(turn);
    queueMicrotask(() => this.spec.onUnprompted());
    return turn;
  }

  /** No result will end a turn that only serves a background subagent, so quiet does. */
  private linger(): void {
    const turn = this.current;
    const quiet = (): boolean => !this.working && !turn?.calls.size && this.requests.size === 0;
    if (!turn || turn.awaited || turn.stopping || !quiet()) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => quiet() && this.finish({}), LINGER_MS);
  }

  private finish(outcome: Outcome): void {
    const turn = this.current;
    const open = [...this.requests];
    for (const [id] of open) this.withdraw(id);
    clearTimeout(this.timer);
    this.current = undefined;
    turn?.emit({
      type: "end",
      ...(turn.stopping ? { stopped: true } : outcome),
      usage: turn.usage,
    });
    // What is still open is a background subagent's, and is asked again in a turn of its own.
    for (const [id, request] of this.death ? [] : open) {
      if (turn?.stopping) this.respond(id, refusal(request, STOPPED));
      else this.ask(id, request);
    }
  }

  private died(failure: Failure): void {
    this.death ??= failure;
    for (const settle of this.awaiting.values()) settle(failure.message);
    if (!this.closing) this.log.warn("Claude Code ended", { reason: this.death.message });
    this.finish(
      this.current?.outcome ?? (this.closing ? { stopped: true } : { failure: this.death }),
    );
  }
}

function isSubscription({
  tokenSource = "",
  apiKeySource,
  subscriptionType,
}: Account = {}): boolean {
  return !apiKeySource && (Boolean(subscriptionType) || /oauth|claude\.ai/i.test(tokenSource));
}
