// Work that goes on after an interruption does nothing a second time unasked. A command is known by
// its parsed words. The ledger keeps only their digests, since a call's record is never erased.
import { basename, normalize } from "node:path";
import type { Call, Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { code } from "../../../core/ports/wording.ts";
import type { Guarding } from "../hooks.ts";
import { digest } from "./always.ts";
import repeat from "./prompts/repeat.md?raw";
import { innermost, programOf, type ShellCommand } from "./shell.ts";
import { type Subject, subjectsOf } from "./subjects.ts";
import type { Words } from "./wording.ts";

export type Marks = Pick<Call, "fingerprint" | "words" | "likeness">;

/** Looking at what has happened is what the agent is told to do. */
const LOOKS =
  /^(cd|ls|cat|head|tail|wc|grep|rg|find|stat|file|diff|echo|printf|pwd|test|\[|true|sleep|date|ps|pgrep|which|jq|sort|git (status|log|diff|show|fetch|ls-remote|rev-parse))$/;
const MOST_MARKS = 24;

/** What two commands share if they do the same thing in other words. */
function traitsOf(subject: Subject, { words, input }: ShellCommand): string[] {
  const program = programOf({ words });
  if (subject.kind === "file") return [`file ${basename(subject.name)}`];
  if (subject.kind === "script" || subject.kind === "target")
    return [`${subject.kind} ${subject.name}`];
  const name = [program, ...subject.words.slice(1)].join(" ");
  if (LOOKS.test(name)) return [];
  if (subject.kind === "subcommand") return [name];
  if (subject.kind === "inline") {
    const text = [...subject.rest.filter((word) => !word.startsWith("-")), ...input].join("");
    const places = text.match(/(?<=["'`])[\w:@~-]{0,200}[./][\w:@~./-]{1,200}(?=["'`])/g) ?? [];
    return [`text ${text.replace(/[^\p{L}\p{N}]/gu, "")}`, ...places.map((it) => `file ${it}`)];
  }
  const operands = subject.rest.filter((word) => !word.startsWith("-"));
  return operands.length > 0 ? operands.map((word) => `${name} ${normalize(word)}`) : [name];
}

/** `git -C shop push` is a push. */
function withoutLocation(command: ShellCommand): ShellCommand {
  const [program = "", option = "", , ...rest] = command.words;
  if (!/^(-[Cc]|--prefix)$/.test(option) || !/^(git|make|npm|pnpm)$/.test(program)) return command;
  return withoutLocation({ ...command, words: [program, ...rest] });
}

export function marksOf({ command }: ToolCall, fingerprint: string): Marks {
  if (command === undefined) return { fingerprint };
  const commands = innermost(command);
  const traits = commands
    .map(withoutLocation)
    .flatMap((it) => [
      ...subjectsOf(it).flatMap((subject) => traitsOf(subject, it)),
      ...it.writes.map((file) => `file ${basename(file)}`),
    ]);
  return {
    fingerprint,
    words: digest(commands).slice(0, 16),
    likeness: [...new Set(traits)].slice(0, MOST_MARKS).map((it) => digest(it).slice(0, 8)),
  };
}

function mayHaveRun({ state }: Call): boolean {
  return state !== "asked" && state !== "refused";
}

/**
 * A call that an earlier attempt started is refused once, and after that is the person's choice. So
 * is, at once, a command outside the sandbox that resembles one from before Continue or Retry.
 * `calls` are those of the run and of the runs that it continues.
 */
export function againstRepeats(
  run: Run,
  { fingerprint, words: parsed, likeness = [] }: Marks,
  calls: Call[],
  words: Words,
  isConfined: boolean,
): Guarding | undefined {
  const same = calls.filter(
    (call) =>
      !call.readOnly && (call.fingerprint === fingerprint || (parsed && call.words === parsed)),
  );
  const isNow = (call: Call): boolean => call.run === run.id && call.attempt === run.attempts;
  const [before, now] = [same.filter((call) => !isNow(call)), same.filter(isNow)];
  if (now.some(mayHaveRun)) return undefined;
  if (before.some(mayHaveRun)) {
    return now.length === 0
      ? { decision: "deny", reason: repeat.trim() }
      : { decision: "ask", reason: words.again };
  }
  if (isConfined) return undefined;
  const ran = calls.filter(mayHaveRun);
  const known = new Set(ran.flatMap((call) => (call.run === run.id && call.likeness) || []));
  const like = ran.findLast((call) =>
    call.likeness?.some((mark) => likeness.includes(mark) && !known.has(mark)),
  );
  return like && { decision: "ask", reason: words.resembles(code(like.summary)) };
}
