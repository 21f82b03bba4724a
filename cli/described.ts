// Generated from the actions. After a change: npx vitest run tests/cli/actions -u
// biome-ignore-all format: one line for each command
import type { CommandDescription } from "../features/console/index.ts";

export const described: CommandDescription[] = [
  {"command":"why","about":"explain a run, or what became of an event","arguments":{"run":{"type":"integer","description":"the run's number; default: the latest"}},"flags":{"event":{"type":"integer","description":"explain this event instead"}},"required":[]},
];
