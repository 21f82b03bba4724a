// Gives agents that ask about everything the permissions that Claude Code has: reading the project
// is free, editing it is free from `edits` on unless a scope decides, and the rest is an approval.

import type { AgentSpec, Approval, ToolCall, Verdict } from "../../core/ports/agent.ts";
import { isInside } from "../../core/system/paths.ts";
import { skillFolders } from "./briefing.ts";
import type { TurnEvents } from "./turn-events.ts";

const OVER: Approval = { allow: false, reason: "The turn is over." };

/** The calls of one turn. Nothing is allowed once it has been stopped, or has ended. */
export class Consent {
  readonly #calls = new Map<string, { call: ToolCall; verdict: Promise<Verdict> }>();
  readonly #stopped: Promise<Approval>;

  constructor(
    private readonly spec: AgentSpec,
    private readonly events: TurnEvents,
    private readonly signal: AbortSignal,
  ) {
    this.#stopped = new Promise((resolve) => signal.addEventListener("abort", () => resolve(OVER)));
  }

  /** A call is announced once, and again only if it turns out to be another. */
  announce(call: ToolCall): Promise<Verdict> {
    const known = this.#calls.get(call.id);
    const effect = ({ tool, input }: ToolCall): string => JSON.stringify([tool, input]);
    if (known && effect(known.call) === effect(call)) return known.verdict;
    const verdict = new Promise<Verdict>((proceed) =>
      this.events.push({ type: "call", call, proceed }),
    );
    this.#calls.set(call.id, { call, verdict });
    return verdict;
  }

  async decide(call: ToolCall): Promise<Approval> {
    const isOver = (): boolean => this.signal.aborted || this.events.ended;
    if (isOver()) return OVER;
    const approval = await Promise.race([this.#ask(call), this.#stopped]);
    return isOver() ? OVER : approval;
  }

  settle(id: string, failed: boolean): void {
    if (this.#calls.delete(id)) this.events.push({ type: "result", id, failed });
  }

  async #ask(call: ToolCall): Promise<Approval> {
    const verdict = await this.announce(call);
    if (verdict.decision === "deny") return { allow: false, reason: verdict.reason };
    if (verdict.decision === "allow") return { allow: true };
    if (verdict.decision === "usual" && isFree(call, this.spec)) return { allow: true };
    return new Promise((answer) => this.events.push({ type: "approval", call, answer }));
  }
}

function isFree({ kind, paths }: ToolCall, spec: AgentSpec): boolean {
  const { directory, workspace = directory, permissions } = spec;
  const own = permissions === "read" ? [directory] : [directory, workspace];
  const within = (roots: string[]): boolean =>
    paths.length > 0 && paths.every((path) => roots.some((root) => isInside(root, path)));
  if (kind === "read") return within([...own, ...skillFolders(spec)]);
  const edits = !spec.scope && (permissions === "edits" || permissions === "full");
  if (kind === "edit") return edits && within(own);
  return kind === "spotter" || kind === "inert";
}
