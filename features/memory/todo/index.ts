export { addDays, daysBetween } from "./dates.ts";
export { LISTS, readTodos, type Todo } from "./parse.ts";
