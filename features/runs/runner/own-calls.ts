// Calls of Spotter's own skills and of its command. No sandbox reaches the gateway's socket, so a
// `spotter` command runs outside it: unasked if it stands alone and only reads.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { Home } from "../../../core/ports/home.ts";
import type { Outside } from "../../../core/ports/scope.ts";
import { parseLine } from "./shell.ts";

/** Each may be followed by arguments. */
const READERS = [
  ...["help", "status", "why", "usage", "logs", "tools", "agents", "services", "service-state"],
  ...["source", "posts", "memory search", "rules list", "rules schema", "rules check"],
];
/** Alone, or with `list`, they print a list. */
const LISTS = ["projects", "skills", "rules", "recipes", "tasks", "deliveries"];

/**
 * The words of a line that is one command and nothing else, after at most a `cd`, so that no other
 * program can run with it.
 */
export function loneCommand(line: string): { words: string[]; folder?: string } | undefined {
  const { commands, isSimple } = parseLine(line);
  const isPlain = commands.every(
    (it) => !it.isDynamic && [it.assignments, it.writes, it.reads].flat().length === 0,
  );
  const [first, second, third] = commands.map(({ words }) => words);
  if (!isSimple || !isPlain || !first || third) return undefined;
  if (!second) return { words: first };
  return first[0] === "cd" && first.length === 2 ? { words: second, folder: first[1] } : undefined;
}

export function spotterCommand(run: Run, { command = "" }: ToolCall): Outside | undefined {
  const [program, ...words] = loneCommand(command)?.words ?? [];
  if (program !== "spotter") return undefined;
  const line = words.filter((word) => word !== "--json").join(" ");
  const isHelp =
    /^(--help|-h|--version|-V)$/.test(words.at(-1) ?? "-h") &&
    words.slice(0, -1).every((word) => /^[a-z][a-z-]*$/.test(word));
  const reads =
    READERS.some((it) => `${line} `.startsWith(`${it} `)) ||
    LISTS.some((it) => line === it || line === `${it} list`);
  // Some of them read the home's files and not the gateway, which would check who asks.
  const isOwners = seesPrivate(run);
  return { unasked: isHelp || (reads && (isOwners || words[0] === "service-state")) };
}

export function isOwnSkill({ tool, input }: ToolCall, home: Pick<Home, "program">): boolean {
  const { skill = "" } = tool === "Skill" ? (input as { skill?: string }) : {};
  const name = /^\/?([\w-]+)$/.exec(skill)?.[1];
  return name !== undefined && existsSync(join(home.program, "skills", name, "SKILL.md"));
}
