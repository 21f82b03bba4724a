export { addDays, daysBetween, parseDay } from "./dates.ts";
export { createTodo } from "./feature.ts";
export { LISTS, parseTodos, readTodos, type Todo } from "./parse.ts";
export { byUrgency, describeTodo, describeUnlisted, isAwake } from "./show.ts";
