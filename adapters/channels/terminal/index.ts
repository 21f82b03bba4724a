export { type Shown, TERMINAL, TerminalChannel } from "./channel.ts";
export { openTerminal, type Said } from "./requests.ts";
