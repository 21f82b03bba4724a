export type { Shown } from "./channel.ts";
export { openTerminal, type Said } from "./requests.ts";
