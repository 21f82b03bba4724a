// Tool calls in the words of the port. A person approves what `detail` shows, so it holds the whole
// effect, and nothing in it can leave its fence or hide from the eye.
import { relative } from "node:path";
import type { ToolCall } from "../../core/ports/agent.ts";
import { excerpt } from "../../core/ports/wording.ts";
import { fence, fieldsOf } from "./claude/calls.ts";

const SUMMARY_LENGTH = 120;

type Given = Pick<ToolCall, "id" | "tool" | "kind" | "input"> & Partial<ToolCall>;

export function toolCall(given: Given): ToolCall {
  const { tool, input, paths = [], summary, detail } = given;
  return {
    ...given,
    paths,
    summary: excerpt((summary || tool).replace(/\p{C}/gu, " "), SUMMARY_LENGTH),
    detail: detail ?? fieldsOf(input),
  };
}

export function commandCall(id: string, command: string, notes: string[]): ToolCall {
  const remarks = notes.map((note) => `# ${note.replace(/\s+/g, " ")}`);
  const detail = fence([...remarks, command].join("\n"), "sh");
  const input = { command };
  return toolCall({ id, tool: "Shell", kind: "command", input, command, summary: command, detail });
}

/** `lines` are those of a diff. */
export function editCall(
  id: string,
  files: { path: string; lines: string[] }[],
  directory: string,
): ToolCall {
  const paths = files.map(({ path }) => path);
  const diff = files.flatMap(({ path, lines }) => [`+++ ${path.replace(/\n/g, "\\n")}`, ...lines]);
  const summary = paths.map((path) => relative(directory, path)).join(", ");
  const detail = fence(diff.join("\n"), "diff");
  return toolCall({ id, tool: "Edit", kind: "edit", input: files, paths, summary, detail });
}

export function marked(sign: "+" | "-", text: string): string[] {
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  return lines.map((line) => sign + line);
}
