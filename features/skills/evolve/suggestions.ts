// A suggestion is made once, and taken up or dismissed once. It is stored as an event, whose text
// /forget can erase.
import type { Kernel } from "../../../core/kernel/index.ts";
import { essence } from "../../memory/index.ts";
import { digest } from "../check/index.ts";

export interface Suggestion {
  id: number;
  /** The id of the finding that it answers, or a name. */
  key: string;
  text: string;
  state: "open" | "taken" | "dismissed";
}

export interface Suggestions {
  get(id: number): Suggestion | undefined;
  /** Oldest first. */
  all(): Suggestion[];
  /** The earlier one with this key or these words. */
  like(draft: Pick<Suggestion, "key" | "text">): Suggestion | undefined;
  add(draft: Pick<Suggestion, "key" | "text">): Suggestion;
  settle(id: number, state: Suggestion["state"]): void;
}

export function openSuggestions(kernel: Pick<Kernel, "events" | "records">): Suggestions {
  const states = kernel.records<Suggestion["state"]>("evolve.suggestions");

  function get(id: number): Suggestion | undefined {
    const state = states.get(String(id));
    const payload = state && (kernel.events.get(id)?.payload as Pick<Suggestion, "key" | "text">);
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
    add({ key, text }) {
      const { id } = kernel.events.record({
        source: "evolve",
        key: digest(key, states.entries().length),
        type: "spotter.suggestion",
        trust: "owner",
        payload: { key, text },
      });
      return { id, key, text, state: states.set(String(id), "open") };
    },
    settle: (id, state) => void states.set(String(id), state),
  };
}
