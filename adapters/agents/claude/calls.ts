// Claude's tool calls in the words of the port. A person approves what `detail` shows, so it holds
// the whole input, and nothing in the input can leave its fence or hide from the eye.
import { isAbsolute, relative, resolve } from "node:path";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { fence as plainFence } from "../../../core/ports/wording.ts";
import { expandHome } from "../../../core/system/paths.ts";
import type { ToolInput } from "./protocol.ts";

const KINDS: Partial<Record<ToolCall["kind"], string[]>> = {
  read: ["Read", "Glob", "Grep", "LSP"],
  edit: ["Edit", "MultiEdit", "Write", "NotebookEdit"],
  command: ["Bash", "PowerShell", "Monitor"],
  network: ["WebFetch", "WebSearch", "SandboxNetworkAccess"],
  plan: ["ExitPlanMode"],
  inert: [
    ...["AskUserQuestion", "EnterPlanMode", "ToolSearch", "ListAgents", "TodoWrite"],
    ...["TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "TaskOutput", "BashOutput"],
  ],
};
const SPOTTER = "mcp__spotter__";
const SUMMARY_LENGTH = 120;
/** Control characters, and those that reorder or hide text. */
const UNSEEN = /(?![\n\t])[\p{Cc}\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/gu;

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
const visible = (text: string): string =>
  text.replace(UNSEEN, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function fence(text: string, language = ""): string {
  // The added line break keeps one that ends the text in sight.
  return plainFence(`${visible(text)}\n`, language);
}

export function describeCall(id: string, name: string, given: ToolInput, cwd: string): ToolCall {
  const listed = Object.entries(KINDS).find(([, names]) => names.includes(name))?.[0];
  const kind = name.startsWith(SPOTTER) ? "spotter" : ((listed ?? "other") as ToolCall["kind"]);
  const command = (kind === "command" && textOf(given.command)) || undefined;
  const { description: _remark, timeout: _patience, ...effect } = given;
  const input = command ? effect : given;
  const paths = kind === "read" || kind === "edit" ? pathsOf(name, given, cwd) : [];
  const tool = kind === "spotter" ? name.slice(SPOTTER.length) : name;
  const host = (name === "SandboxNetworkAccess" && visible(textOf(given.host))) || undefined;
  const description = (command && visible(textOf(given.description)).trim()) || undefined;
  const subject =
    command ??
    host ??
    [given.pattern, paths[0] && shorten(paths[0], cwd), given.url, given.query, given.skill]
      .concat(given.description, given.text, kind === "spotter" ? namedIn(given) : [])
      .map(textOf)
      .find(Boolean);
  const line = [
    ...visible(subject ?? tool)
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, 1000),
  ];
  const summary = line.slice(0, SUMMARY_LENGTH).join("") + (line[SUMMARY_LENGTH] ? "…" : "");
  const detail = command ? commandDetail(effect) : detailOf(name, given, paths[0]);
  return {
    id,
    tool,
    kind,
    input,
    paths,
    command,
    directory: command && cwd,
    description,
    host,
    summary,
    detail,
  };
}

/** The fields that may say what a call of one of Spotter's tools is about. */
function namedIn({
  title,
  notify,
  prompt,
  goal,
  command,
  use,
  path,
  branch,
}: ToolInput): unknown[] {
  return [title, notify, prompt, goal, command, use, path, branch];
}

function pathsOf(name: string, input: ToolInput, cwd: string): string[] {
  const absolute = (from: string, path: string): string => resolve(from, expandHome(path.trim()));
  const named = input.file_path ?? input.notebook_path ?? input.filePath ?? input.path;
  const path = absolute(cwd, textOf(named));
  const pattern = name === "Glob" ? textOf(input.pattern) : "";
  return /^[/~]|\.\./.test(pattern) ? [absolute(path, pattern)] : [path];
}

function shorten(path: string, cwd: string): string {
  const near = relative(cwd, path);
  return near && !near.startsWith("..") && !isAbsolute(near) ? near : path;
}

/** The question itself says whether a command leaves the sandbox. */
function commandDetail({ command, dangerouslyDisableSandbox: _, ...options }: ToolInput): string {
  const chosen = Object.entries(options).filter(([, value]) => value !== false);
  const notes = chosen.map(([name, value]) => `# ${name}: ${JSON.stringify(value)}`);
  return fence([...notes, textOf(command)].join("\n"), "sh");
}

function detailOf(name: string, input: ToolInput, path = ""): string {
  const marked = (sign: string, text: unknown): string[] =>
    text === ""
      ? []
      : textOf(text)
          .split("\n")
          .map((line) => sign + line);
  const change = (edit: ToolInput): string[] => [
    edit.replace_all ? "@@ every occurrence @@" : "@@",
    ...marked("-", edit.old_string),
    ...marked("+", edit.new_string),
  ];
  const diff = (lines: string[]): string =>
    fence([`+++ ${path.replaceAll("\n", "\\n")}`, ...lines].join("\n"), "diff");
  if (name === "Edit") return diff(change(input));
  if (name === "MultiEdit" && Array.isArray(input.edits)) return diff(input.edits.flatMap(change));
  if (name === "Write") {
    return diff(["@@ the whole file @@", ...marked("+", textOf(input.content).replace(/\n$/, ""))]);
  }
  if (name === "ExitPlanMode" && textOf(input.plan)) return textOf(input.plan);
  return fieldsOf(input);
}

/** An input as indented lines of `name: value`. A value's further lines stay under its name. */
export function fieldsOf(input: unknown): string {
  const lines = (value: unknown, indent: string): string => {
    if (typeof value !== "object" || value === null)
      return ` ${String(value).replaceAll("\n", `\n${indent}| `)}`;
    const label = (name: string): string =>
      Array.isArray(value) ? "-" : `${name.replaceAll("\n", "\\n")}:`;
    return Object.entries(value)
      .map(([name, it]) => `\n${indent}${label(name)}${lines(it, `${indent}  `)}`)
      .join("");
  };
  const text = lines(input ?? {}, "").slice(1);
  return text && fence(text);
}
