// What an Always for a command covers: that script, target or subcommand, or else those very words.
// A line is covered only if each of its commands is.

import { relative, resolve } from "node:path";
import { quote } from "shell-quote";
import { expandHome } from "../../../core/system/paths.ts";
import { parseLine, programOf, type ShellCommand } from "./shell.ts";
import { sourceOf } from "./sources.ts";
import { isName, type Subject, subjectsOf } from "./subjects.ts";

export interface CommandScope {
  /** As the person is shown it, such as `git push …`. Equal for the commands that it covers. */
  name: string;
  /** The text of its script or target. */
  source: string;
}

export interface Scoped {
  command: ShellCommand;
  /** None if its words cannot come again: they hold a program's text, or are not known yet. */
  scopes: CommandScope[];
}

/** After these, the arguments say what is run, or change what later commands do. */
const OPEN_ENDED = /^(run|exec|x|dlx|api|config|bisect|foreach|ssh|cp|create|init|ssm)$/;
/** An argument that makes a command do more than its name says, or do it somewhere else. */
const WIDENS =
  /^--?(force|delete|remove|prune|purge|hard|reset|drop|wipe|overwrite|no-verify|exec|receive-pack|upload-pack|repo|prefix|workspace|filter|dir|cwd|script-shell|global|[gwx]$)|:\/\/|^[\w.-]+@[\w.-]+:/;

export function isWidened({ rest }: Subject): boolean {
  return rest.some((word) => WIDENS.test(word));
}

function written(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote([word]))).join(" ");
}

/** It only prints its words, or shortens what the command before it printed. */
function isHarmless(command: ShellCommand): boolean {
  const { words, assignments, writes, reads, isDynamic } = command;
  if (isDynamic || [...assignments, ...writes, ...reads].length > 0) return false;
  const [program = "", ...args] = words;
  const operands = args.filter((word) => !/^(-[a-eg-qs-zA-QS-Z\d]+|\+?\d+)$/.test(word));
  if (program === "grep") return operands.length <= 1 && !operands[0]?.startsWith("-");
  if (/^(head|tail|wc|cat)$/.test(program)) return operands.length === 0;
  return /^(echo|true|sleep|pwd)$/.test(program);
}

function nameOf(subject: Subject, { assignments, reads, writes }: ShellCommand): string {
  const { kind, words, rest } = subject;
  // A script's first word is often its own subcommand.
  const verb = kind === "file" || kind === "script" ? rest.filter(isName).slice(0, 1) : [];
  const isOpenEnded = kind === "subcommand" && words.some((word) => OPEN_ENDED.test(word));
  const isExact = kind === "program" || isOpenEnded || isWidened(subject);
  return [
    written([...assignments, ...words, ...(isExact ? rest : verb)]),
    ...(isExact || kind === "target" ? [] : ["…"]),
    ...reads.map((file) => `< ${written([file])}`),
    ...writes.map((file) => `> ${written([file])}`),
  ].join(" ");
}

/**
 * The commands of a line that need an Always, when it starts in `directory`. Nothing for a line
 * with loops or substitutions, whose commands are not known before it runs.
 */
export function scopesOf(line: string, directory: string, project: string): Scoped[] | undefined {
  const { commands, isSimple } = parseLine(line);
  if (!isSimple) return undefined;
  let here = directory;
  return commands.flatMap((command): Scoped[] => {
    const { words, isDynamic, input } = command;
    if (programOf(command) === "cd" && words.length === 2 && !isDynamic) {
      here = resolve(here, expandHome(words[1] ?? ""));
      return [];
    }
    if (isHarmless(command)) return [];
    const subjects = subjectsOf(command);
    if (isDynamic || input.length > 0 || subjects.some(({ kind }) => kind === "inline"))
      return [{ command, scopes: [] }];
    const folder = relative(project, here);
    const way = folder && `cd ${written([folder.startsWith("..") ? here : folder])} && `;
    const scopes = subjects.map((subject) => ({
      name: way + nameOf(subject, command),
      source: sourceOf(subject, here),
    }));
    return [{ command, scopes }];
  });
}
