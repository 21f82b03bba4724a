// Who asked for a piece of work: its steps have their rights, and its result goes back to them.

import type { ChatContext } from "../../../core/domain/index.ts";
import {
  type Address,
  isOutside,
  type Kernel,
  type Language,
  MAX_HOPS,
  type Run,
  type RunDraft,
  type Work,
  workOf,
} from "../../../core/kernel/index.ts";
import type { People } from "../../../core/ports/people.ts";
import { stepMark } from "../../chat/index.ts";
import { urgent } from "../../runs/index.ts";

export interface Origin
  extends Pick<
    Work,
    "trust" | "actor" | "audience" | "permissions" | "sandbox" | "profile" | "model" | "budget"
  > {
  parent?: number;
  to: Address;
  language: Language;
  /** The asker could itself have run any shell line unasked and unconfined on this machine. */
  shell: boolean;
  /** Nobody is waiting for it, so quiet hours may hold its questions and reports. */
  unprompted?: boolean;
}

/** A run, a person in a chat, or else the owner at a terminal. */
export type Asker = Run | ChatContext | undefined;

/** A task's delivery ends this many hops from the run that asked for the task. */
const DEPTH = 3;

export function originOf(asker: Asker, people: People): Origin {
  const owner = { to: people.ownerChat(), language: people.ownerLanguage() };
  if (!asker) return { ...owner, trust: "owner", audience: "owner", shell: true };
  if ("person" in asker) {
    const { person, at, audience, language } = asker;
    const shell = person.role === "owner";
    return { trust: person.role, actor: person.account, to: at, audience, language, shell };
  }
  const { id, kind, trust, actor, permissions, profile, model, budget, place = "local" } = asker;
  const sandbox = asker.sandbox || place === "sandbox" || undefined;
  const isFree = permissions === "full" || (kind === "command" && !isOutside(trust));
  return {
    ...{ trust, actor, permissions, sandbox, profile, model, budget },
    parent: id,
    audience: asker.audience,
    to: asker.to ?? owner.to,
    language: asker.language ?? owner.language,
    shell: isFree && place === "local" && !sandbox,
    unprompted: asker.priority !== "person" && !urgent.of(asker),
  };
}

/** The number of the task or delivery that the run is a step of. */
export function itemOf(run: Run, kind: "task" | "delivery"): number | undefined {
  const [name, id] = stepMark.of(run)?.split(" ") ?? [];
  return name === kind ? Number(id) : undefined;
}

/** Throws if this run may not start background work. */
export function refuseIfNested(run: Run | undefined): void {
  if (stepMark.of(run)) {
    throw new Error(`This run is a step of ${stepMark.of(run)}. Do the work yourself.`);
  }
  if (run && run.hops + DEPTH > MAX_HOPS) {
    throw new Error("This chain of background work is too long. Tell the person where it stands.");
  }
}

/** What every step of the item has in common. */
export function stepOf(item: string, origin: Origin): Omit<RunDraft, "kind" | "prompt"> {
  const { shell, unprompted, profile, model, budget, ...rights } = origin;
  return { ...rights, lane: item, priority: "background", labels: stepMark.set(item) };
}

/** Where, in which language and how urgently to ask what only an owner may decide. */
export function ownersOf(
  { trust, to, actor, language, unprompted }: Origin,
  people: People,
): { to: Address[]; language: Language; unprompted?: boolean } {
  if (trust === "owner") return { to: people.reach(to, actor), language, unprompted };
  return { to: people.reach(undefined), language: people.ownerLanguage(), unprompted };
}

/** Gives the asking agent a turn in the session that asked. Says whether an agent had asked. */
export function pushBack(kernel: Kernel, origin: Origin, title: string, prompt: string): boolean {
  const asker = kernel.runs.get(origin.parent ?? 0);
  if (asker?.kind !== "agent" || stepMark.of(asker)) return false;
  // Under its rule's name, the turn would take in that rule's next events.
  const { images, labels, rule, safe, ...work } = workOf(asker);
  const hasOwnSession = asker.session !== undefined || asker.priority === "housekeeping";
  const session = hasOwnSession ? { of: asker.id } : undefined;
  kernel.runs.enqueue({ ...work, title, prompt, session, parent: asker.id, patient: true });
  return true;
}
