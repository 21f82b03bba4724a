// A proposal is two versions of one skill. A skill has at most one that is open, and a further
// change joins it under a new number, so that no earlier review or button can count for it.
import type { Address, Kernel, Language, Run } from "../../../core/kernel/index.ts";
import type { Version } from "./versions.ts";

export interface Proposal {
  id: number;
  /** The skill's folder, from the workspace. */
  path: string;
  base: Version;
  next: Version;
  state:
    | "draft"
    | "checking"
    | "asked"
    | "accepted"
    | "rejected"
    | "refused"
    | "outdated"
    | "replaced"
    | "undone";
  /** The runs that were at work when it was found, the likeliest author first. */
  runs: number[];
  /** Only owners' runs can have written any of it. */
  trusted: boolean;
  at: number;
  question?: number;
}

export interface Proposals {
  get(id: number): Proposal | undefined;
  /** Oldest first. */
  all(): Proposal[];
  open(): Proposal[];
  add(fields: Omit<Proposal, "id" | "at" | "state">, state?: Proposal["state"]): Proposal;
  update(id: number, patch: Partial<Proposal>): void;
}

export function nameOf({ path }: Pick<Proposal, "path">): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function isOpen({ state }: Proposal): boolean {
  return state === "draft" || state === "checking" || state === "asked";
}

/** An owner hears of a proposal where they asked for it, and otherwise in their direct chat. */
export function audienceOf(
  author: Run | undefined,
  owner: { ownerChat(): Address; ownerLanguage(): Language },
): { to: Address; language: Language } {
  const own = author?.trust === "owner" && author.priority === "person" ? author : undefined;
  return { to: own?.to ?? owner.ownerChat(), language: own?.language ?? owner.ownerLanguage() };
}

export function openProposals(kernel: Pick<Kernel, "records" | "now">): Proposals {
  const records = kernel.records<Proposal>("workshop.proposals");
  const keyOf = (id: number): string => String(id).padStart(8, "0");
  return {
    get: (id) => records.get(keyOf(id)),
    all: () => records.values(),
    open: () => records.values().filter(isOpen),
    add(fields, state = "draft") {
      const id = (records.values().at(-1)?.id ?? 0) + 1;
      return records.set(keyOf(id), { ...fields, id, at: kernel.now(), state });
    },
    update(id, patch) {
      const proposal = records.get(keyOf(id));
      if (proposal) records.set(keyOf(id), { ...proposal, ...patch });
    },
  };
}
