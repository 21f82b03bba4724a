// A shell line as the words that its programs get, so that spacing, quoting and comments change
// nothing. It tells what a line says, not what its programs will do.
import { basename } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";

export interface ShellCommand {
  /** The program and its arguments, without their quotes. */
  words: string[];
  /** `NAME=value` before the program. */
  assignments: string[];
  /** The files that its redirections write, other than /dev/null, and those that they read. */
  writes: string[];
  reads: string[];
  /** The texts of its here-documents and here-strings. */
  input: string[];
  /** The shell has yet to work out a word of it, such as `$NAME` or `*`. */
  isDynamic: boolean;
}

export interface ShellLine {
  /** In order, those in loops and substitutions too. */
  commands: ShellCommand[];
  /** It is valid, and only joins commands with `;`, `&&`, `||` and `|`. */
  isSimple: boolean;
}

const JOINS = new Set(["Script", "Statement", "AndOr", "Pipeline"]);
const SHELLS = /^(ba|da|z|k)?sh$/;
/** They run the rest of their words. Beside each are its options that take a value. */
const LAUNCHERS = new Map(
  Object.entries({
    sudo: "-u -g -D",
    doas: "-u",
    env: "-u -C",
    nice: "-n",
    timeout: "-s -k",
    xargs: "-I -n -P -d -L",
    command: "",
    exec: "",
    nohup: "",
    setsid: "",
    stdbuf: "",
    time: "",
  }).map(([name, options]) => [name, options.split(" ")]),
);
const DEEPEST = 4;
/** Levels of syntax. What lies deeper is not read, and its line is not simple. */
const DEEPEST_SYNTAX = 100;

export function programOf({ words }: Pick<ShellCommand, "words">): string {
  return basename(words[0] ?? "");
}

/** `"$(cat <<'EOF' … EOF)"`, which is how agents write a text of several lines. */
function isQuotedText({ parts = [] }: Word): boolean {
  const [quoted, ...rest] = parts;
  const [inner, ...more] = quoted?.type === "DoubleQuoted" ? quoted.parts : [];
  if (inner?.type !== "CommandExpansion" || rest.length + more.length > 0) return false;
  const [statement, another] = inner.script?.commands ?? [];
  const cat = statement?.command;
  if (another || inner.script?.errors?.length || cat?.type !== "Command") return false;
  const others = [...cat.prefix, ...cat.suffix];
  return (
    cat.name?.value === "cat" && others.every((it) => it.type === "HereDoc" && it.delimiter?.quoted)
  );
}

function isDynamic(node: SyntaxNode): boolean {
  if (node.type === "Word" && isQuotedText(node)) return false;
  // After its first character, a pattern can only match names that begin alike.
  if (node.type === "Word" && node.parts?.[0]?.type === "Glob") return true;
  let found = /Expansion$|^ProcessSubstitution$/.test(node.type);
  forEachChild(node, (child) => {
    found ||= isDynamic(child);
  });
  return found;
}

function describe(node: Command): ShellCommand {
  const command: ShellCommand = {
    words: [...(node.name ? [node.name] : []), ...node.args].map((it) =>
      it.type === "Word" ? it.value : it.text,
    ),
    assignments: node.prefix.flatMap((it) =>
      it.type === "Assignment" && it.value.type === "Word" ? `${it.name}=${it.value.value}` : [],
    ),
    writes: [],
    reads: [],
    input: [],
    isDynamic: isDynamic(node),
  };
  for (const it of node.redirects) {
    const target = it.type === "HereDoc" ? it.body.text : (it.target?.value ?? "");
    if (it.type !== "Redirect") command.input.push(target);
    else if (target === "/dev/null" || (it.operator.endsWith("&") && /^[\d-]+$/.test(target)))
      continue;
    else command[it.operator === "<" ? "reads" : "writes"].push(target);
  }
  return command;
}

export function parseLine(text: string): ShellLine {
  const line: ShellLine = { commands: [], isSimple: true };
  const visit = (node: SyntaxNode, isInCommand: boolean, depth: number): void => {
    if (node.type === "Word" && isQuotedText(node)) return;
    if (depth > DEEPEST_SYNTAX) {
      line.isSimple = false;
      return;
    }
    if (node.type === "Command") line.commands.push(describe(node));
    else if (node.type === "Script" && (isInCommand || node.errors?.length)) line.isSimple = false;
    else if (node.type === "Statement" && node.background) line.isSimple = false;
    else if (!isInCommand && !JOINS.has(node.type)) line.isSimple = false;
    forEachChild(node, (child) => visit(child, isInCommand || node.type === "Command", depth + 1));
  };
  visit(parse(text), false, 0);
  return line;
}

function unwrap(command: ShellCommand, depth: number): ShellCommand[] {
  const { words, input } = command;
  const program = programOf(command);
  if (depth === DEEPEST) return [command];
  const valued = LAUNCHERS.get(program);
  if (valued) {
    const isOwn = (word: string, at: number): boolean =>
      /^(-|\d|\w+=)/.test(word) || valued.includes(words[at - 1] ?? "");
    const start = words.findIndex((word, at) => at > 0 && !isOwn(word, at));
    return start < 0 ? [command] : unwrap({ ...command, words: words.slice(start) }, depth + 1);
  }
  const flag = words.findIndex((word) => /^-[a-z]*c$/.test(word));
  const given = flag > 0 ? words[flag + 1] : words.length === 1 ? input[0] : undefined;
  const script = program === "eval" ? words.slice(1).join(" ") : SHELLS.test(program) && given;
  if (!script) return [command];
  return parseLine(script)
    .commands.flatMap((inner) => unwrap(inner, depth + 1))
    .map((inner) => ({ ...inner, writes: [...inner.writes, ...command.writes] }));
}

/** The commands that do a line's work: `sudo`, `env`, `xargs`, `sh -c` and the like are seen through. */
export function innermost(text: string): ShellCommand[] {
  return parseLine(text).commands.flatMap((command) => unwrap(command, 0));
}
