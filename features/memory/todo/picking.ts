// Which to-dos a person means. A number means the to-do that had it in the list last shown, and a
// button names its to-do by id, so neither can hit a neighbour.
import { essence } from "../search/index.ts";
import { narrow, type Todo } from "./parse.ts";
import type { Words } from "./wording.ts";

const ID = /^t[0-9a-f]{7}$/;
/** What stands around numbers: "2.", "#2", "2 and 3", "第2条". */
const FILLING = /\b(?:and|no|number|item)\b|[第条项个号和与]|[^\p{L}\p{N}-]/giu;
const LONGEST_RANGE = 100;

/** Nothing, if it is not only numbers and ids. */
export function numbersIn(named: string): string[] | undefined {
  const names = narrow(named).replace(FILLING, " ").match(/\S+/g) ?? [];
  if (!names.every((name) => ID.test(name) || /^[\d-]+$/.test(name))) return undefined;
  const each = names.flatMap((name) => {
    const [, first = 0, last = -1] = /^(\d+)-(\d+)$/.exec(name)?.map(Number) ?? [];
    const length = last - first + 1;
    if (length < 1 || length > LONGEST_RANGE) return name;
    return Array.from({ length }, (_, at) => String(first + at));
  });
  return [...new Set(each)];
}

export function titled(named: string, todos: Todo[]): Todo[] {
  return todos.filter(({ title }) => essence(title) === essence(named));
}

/** By ids, by numbers, or by words that only one of those which `fits` passes has. */
export function pick(
  named: string,
  from: { todos: Todo[]; shown: string[]; fits(todo: Todo): boolean },
  words: Words,
): Todo[] {
  const { todos, shown, fits } = from;
  const names = numbersIn(named);
  if (names?.length === 0) throw new Error(`${words.which} ${words.usage}`);
  if (names) {
    return names.map((name) => {
      const id = ID.test(name) ? name : shown[Number(name) - 1];
      const todo = todos.find((it) => it.id === id);
      if (!todo) throw new Error(id ? words.gone : words.noNumber(name));
      return todo;
    });
  }
  const fitting = todos.filter(
    (todo) => fits(todo) && essence(todo.title).includes(essence(named)),
  );
  const exact = titled(named, fitting);
  if (exact.length === 1) return exact;
  if (fitting.length === 1) return fitting;
  throw new Error(fitting.length > 0 ? words.several(fitting.length) : words.noWords);
}
