// A mark is a small fact on a run. Its key is stored, so it never changes. A domain reads another's
// mark only by importing it, which the linter sees.
import type { Labels, Work } from "../kernel/index.ts";

type Marked = Pick<Work, "labels">;

export interface Mark<Value> {
  of(work: Marked | undefined): Value | undefined;
  /** The labels of `work`, if any, with this mark set. */
  set(value: Value | undefined, work?: Marked): Labels;
}

/** The value holds no conversation text, since labels are never erased. */
export function mark<Value = true>(key: string): Mark<Value> {
  return {
    of: (work) => Object(work?.labels)[key],
    set: (value, work) => ({ ...work?.labels, [key]: value }),
  };
}

/** A set of names, each a key of its own, so that runs which are joined keep those of both. */
export function markSet(prefix: string): {
  of(work: Marked | undefined): string[];
  add(name: string, work?: Marked): Labels;
} {
  return {
    of: (work) =>
      Object.keys(work?.labels ?? {}).flatMap((key) =>
        key.startsWith(prefix) ? key.slice(prefix.length) : [],
      ),
    add: (name, work) => ({ ...work?.labels, [prefix + name]: true }),
  };
}
