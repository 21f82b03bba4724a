// Generated from the actions. After a change: npx vitest run tests/cli/actions -u
// biome-ignore-all format: one line for each command
import type { CommandDescription } from "../features/console/index.ts";

export const described: CommandDescription[] = [
  {"command":"usage","about":"show cost by day, conversation and rule","arguments":{},"flags":{},"required":[]},
  {"command":"posts","about":"print what Spotter last posted in the chat","arguments":{},"flags":{"last":{"type":"integer","description":"how many messages"}},"required":[]},
  {"command":"projects list","about":"print each project's name and directory","arguments":{},"flags":{},"required":[]},
  {"command":"projects add","about":"give a directory a name","arguments":{"directory":{"type":"string","description":"where the project is"}},"flags":{"name":{"type":"string","description":"in place of the directory's own name"}},"required":["directory"],"paths":["directory"]},
  {"command":"projects remove","about":"take a project off the list, and leave its files","arguments":{"name":{"type":"string","description":"the project's name"}},"flags":{},"required":["name"]},
  {"command":"services","about":"show the state of the services in Makefiles","arguments":{},"flags":{},"required":[]},
  {"command":"deliveries list","about":"list the code deliveries","arguments":{},"flags":{},"required":[]},
  {"command":"deliveries pull","about":"in a webhook's rule: deliver the pull requests that were labelled","arguments":{},"flags":{},"required":[]},
  {"command":"tasks","about":"list the background tasks","arguments":{},"flags":{},"required":[]},
  {"command":"rules pause","about":"stop a rule from acting","arguments":{"name":{"type":"string"}},"flags":{},"required":["action"]},
  {"command":"rules resume","about":"let a paused rule act again","arguments":{"name":{"type":"string"}},"flags":{},"required":["action"]},
  {"command":"rules run","about":"run a rule now","arguments":{"name":{"type":"string"}},"flags":{},"required":["action"]},
  {"command":"rules delete","about":"remove a rule from rules.json","arguments":{"name":{"type":"string"}},"flags":{},"required":["action"]},
  {"command":"rules history","about":"show a rule's last runs","arguments":{"name":{"type":"string"}},"flags":{},"required":["action"]},
  {"command":"rules list","about":"list the rules with their next times","arguments":{},"flags":{},"required":[]},
  {"command":"why","about":"explain a run, or what became of an event","arguments":{"run":{"type":"integer","description":"the run's number; default: the latest"}},"flags":{"event":{"type":"integer","description":"explain this event instead"}},"required":[]},
];
