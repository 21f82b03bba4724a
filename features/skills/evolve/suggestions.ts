// A suggestion is made once, and taken up or dismissed once. It is stored as an event, whose text
// /forget can erase.
import type { Kernel } from "../../../core/kernel/index.ts";
import { essence } from "../../memory/index.ts";
import { digest } from "../check/index.ts";

export interface Draft {
  /** The id of the finding that it answers, or a name. */
  key: string;
  text: string;
  /** The approval whose Always it grants, in place of being an order. */
  grants?: number;
}

export interface Suggestion extends Draft {
  id: number;
  state: "open" | "taken" | "dismissed";
}

export interface Suggestions {
  get(id: number): Suggestion | undefined;
  /** Oldest first. */
  all(): Suggestion[];
  /** The earlier one with this key or these words. */
  like(draft: Draft): Suggestion | undefined;
  add(draft: Draft): Suggestion;
  settle(id: number, state: Suggestion["state"]): void;
}

export function openSuggestions(kernel: Pick<Kernel, "events" | "records">): Suggestions {
  const states = kernel.records<Suggestion["state"]>("evolve.suggestions");

  function get(id: number): Suggestion | undefined {
    const state = states.get(String(id));
    const payload = state && (kernel.events.get(id)?.payload as Draft);
    return payload && { ...payload, id, state };
  }

  const all = (): Suggestion[] =>
    states
      .entries()
      .flatMap(([id]) => get(Number(id)) ?? [])
      .sort((one, other) => one.id - other.id);

  return {
    get,
    all,
    like: ({ key, text }) =>
      all().findLast((it) => it.key === key || essence(it.text) === essence(text)),
    add({ key, text, grants }) {
      const { id } = kernel.events.record({
        source: "evolve",
        key: digest(key, states.entries().length),
        type: "spotter.suggestion",
        trust: "owner",
        payload: { key, text, grants },
      });
      return { id, key, text, grants, state: states.set(String(id), "open") };
    },
    settle: (id, state) => void states.set(String(id), state),
  };
}
