// What "Always" has allowed. It holds for one project, one agent and one kind of asker, and
// never for a call that destroys something. Of commands the gateway is the judge, not the agent.
import type { Kernel, Records, Work } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { hashJson } from "../../../core/system/hash.ts";
import { deploys, destroys } from "./destructive.ts";
import type { Setup } from "./profiles.ts";
import { type CommandScope, isWidened, scopesOf } from "./scopes.ts";
import { parseLine, type ShellCommand } from "./shell.ts";
import { subjectsOf } from "./subjects.ts";

export interface Standing {
  directory: string;
  /** `owner`, a member's account, or a rule that outside text feeds. */
  holder: string;
  agent: string;
  covers: string;
  /** In the agent's own terms. */
  rules: string[];
  /** For an agent that has no rules: the one call that is allowed. */
  fingerprint?: string;
  /** For commands: by the digest of each scope's name, that of its text. */
  scopes?: Record<string, string>;
}

export type Offer = Pick<Standing, "covers" | "rules" | "fingerprint" | "scopes">;

/** A stored rule for commands, such as `Bash(git push *)`. */
const COMMAND_RULE = /^(?:Bash|PowerShell|Monitor)(?:\((.*)\))?$/s;
/** Claude Code leaves such variables out of the rule that it makes for a command. */
const MANNER = /^(CI|NODE_ENV|NO_COLOR|FORCE_COLOR|LANG|LC_ALL|TZ)=/;
/** Longer words than these are not typed a second time. */
const LONGEST_SCOPE = 300;

export function digest(value: unknown): string {
  return hashJson(value, 32);
}

/** See `Call.fingerprint`. */
export function fingerprintOf(
  { directory }: Work,
  { tool, input }: Pick<ToolCall, "tool" | "input">,
): string {
  return digest([tool, input, directory]);
}

export function scopeOf(
  work: Work,
  setup: Setup,
): Pick<Standing, "directory" | "holder" | "agent"> {
  const other = work.trust === "member" ? work.actor : work.rule && `rule ${work.rule.name}`;
  const holder = work.trust === "owner" ? "owner" : (other ?? work.lane);
  return { directory: setup.directory, holder, agent: setup.profile.agent };
}

/** Whether the agent may apply a rule for this call by itself, since no such call destroys anything. */
export function isAgentsToAllow({ command, tool }: ToolCall): boolean {
  return command === undefined && !tool.startsWith("mcp__");
}

function fitsRule(rule: string, command: ShellCommand): boolean {
  const match = COMMAND_RULE.exec(rule);
  if (!match || command.isDynamic || command.writes.length > 0) return false;
  const pattern = match[1]?.replace(/\\([\\()])/g, "$1") ?? " *";
  const start = pattern.replace(/[ :]\*$/, "");
  const [named] = parseLine(start).commands;
  const wanted = [...(named?.assignments ?? []), ...(named?.words ?? [])];
  const assignments = command.assignments.filter((it) => wanted.includes(it) || !MANNER.test(it));
  const fits = (words: string[]): boolean =>
    wanted.every((word, at) => word === [...assignments, ...words][at]);
  if (fits(command.words) && command.words.length === named?.words.length) return true;
  if (start === pattern || (deploys(command) && !(named && deploys(named)))) return false;
  const subjects = subjectsOf(command);
  if (subjects.some((it) => it.kind !== "program" && isWidened(it))) return false;
  const targets = subjects.filter(({ kind }) => kind === "target");
  return targets.length > 1 ? targets.every(({ words }) => fits(words)) : fits(command.words);
}

function commandsOf(call: ToolCall, { directory }: Setup): ReturnType<typeof scopesOf> {
  return scopesOf(call.command ?? "", call.directory ?? directory, directory);
}

export class Always {
  readonly #standing: Records<Standing>;
  /** Rises with each revocation, so that processes which knew the rule are replaced. */
  revocations = 0;

  constructor(kernel: Kernel) {
    this.#standing = kernel.records("always");
  }

  add(standing: Standing): void {
    // A grant for a script whose text has changed takes the place of the earlier one.
    const scopes = standing.scopes && Object.keys(standing.scopes);
    this.#standing.set(digest({ ...standing, scopes }).slice(0, 8), standing);
  }

  revoke(id: string): Standing | undefined {
    const standing = this.#standing.get(id);
    this.#standing.delete(id);
    this.revocations += 1;
    return standing;
  }

  all(): [id: string, Standing][] {
    return this.#standing.entries();
  }

  /** The rules that the agent applies by itself. */
  rulesFor(work: Work, setup: Setup): string[] {
    return this.#within(work, setup)
      .flatMap(({ rules }) => rules)
      .filter((rule) => !COMMAND_RULE.test(rule) && !rule.startsWith("mcp__"));
  }

  covers(work: Work, setup: Setup, call: ToolCall, fingerprint: string): boolean {
    const granted = this.#within(work, setup);
    if (granted.length === 0 || destroys(call)) return false;
    if (granted.some((standing) => standing.fingerprint === fingerprint)) return true;
    const rules = granted.flatMap((standing) => standing.rules);
    if (call.command === undefined) return rules.includes(call.tool);
    const isGranted = ({ name, source }: CommandScope): boolean =>
      granted.some(({ scopes }) => scopes?.[digest(name)] === digest(source));
    const commands = commandsOf(call, setup) ?? [];
    return (
      commands.length > 0 &&
      commands.every(
        ({ command, scopes }) =>
          (scopes.length > 0 && scopes.every(isGranted)) ||
          rules.some((rule) => fitsRule(rule, command)),
      )
    );
  }

  /** The scopes of the call that were granted when their script or target had another text. */
  outdated(work: Work, setup: Setup, call: ToolCall): string[] {
    const granted = this.#within(work, setup);
    const needed = commandsOf(call, setup)?.flatMap(({ scopes }) => scopes) ?? [];
    return needed.flatMap(({ name, source }) => {
      const texts = granted.flatMap(({ scopes }) => scopes?.[digest(name)] ?? []);
      return texts.length > 0 && !texts.includes(digest(source)) ? name : [];
    });
  }

  /** What an Always for this call would cover. Nothing if it destroys, or cannot come again. */
  offer(
    setup: Setup,
    call: ToolCall,
    fingerprint: string,
    suggested: Offer | undefined,
  ): Offer | undefined {
    if (destroys(call)) return undefined;
    if (call.command === undefined) {
      const covers = `${call.tool}: ${excerpt(call.summary)}`;
      return suggested ?? (call.kind === "edit" ? undefined : { rules: [], fingerprint, covers });
    }
    const commands = commandsOf(call, setup) ?? [];
    const scopes = commands.flatMap((it) => it.scopes);
    const canRecur =
      commands.every((it) => it.scopes.length > 0) &&
      scopes.every(({ name }) => name.length <= LONGEST_SCOPE);
    if (scopes.length === 0 || !canRecur) return undefined;
    return {
      rules: [],
      covers: [...new Set(scopes.map(({ name }) => name))].join(", "),
      scopes: Object.fromEntries(scopes.map(({ name, source }) => [digest(name), digest(source)])),
    };
  }

  #within(work: Work, setup: Setup): Standing[] {
    const { directory, holder, agent } = scopeOf(work, setup);
    return this.#standing
      .values()
      .filter((it) => it.directory === directory && it.holder === holder && it.agent === agent);
  }
}
