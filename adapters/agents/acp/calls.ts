// An ACP agent describes a call in fields that are all optional. Whatever it gives is shown.
import { resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { AgentSpec, ToolCall } from "../../../core/ports/agent.ts";
import { shellLine } from "../../places/shell.ts";
import { commandCall, editCall, marked, toolCall } from "../calls.ts";

const KINDS: Record<string, [tool: string, ToolCall["kind"]]> = {
  read: ["Read", "read"],
  search: ["Search", "read"],
  edit: ["Edit", "edit"],
  move: ["Move", "edit"],
  delete: ["Delete", "other"],
  fetch: ["Fetch", "network"],
  think: ["Think", "other"],
};

export function callOf(update: ToolCallUpdate, { directory, tools }: AgentSpec): ToolCall {
  const { toolCallId: id, kind, rawInput } = update;
  const [title, content] = [update.title ?? "", update.content ?? []];
  const notes = content.flatMap((it) =>
    it.type === "content" && it.content.type === "text" ? it.content.text : [],
  );
  const files = content.flatMap((it) =>
    it.type === "diff"
      ? { path: resolve(directory, it.path), lines: changed(it.oldText ?? "", it.newText) }
      : [],
  );
  const named = (update.locations ?? []).map(({ path }) => resolve(directory, path));
  const paths = [...new Set([...named, ...files.map(({ path }) => path)])];

  if (kind === "execute") {
    const { command = title, description, ...rest } = Object(rawInput);
    const more = Object.keys(rest).length > 0 ? [JSON.stringify(rest)] : [];
    const line = Array.isArray(command) ? shellLine(command.map(String)) : String(command);
    // A remark in brackets differs from call to call, and decides nothing.
    const where = notes.map((note) => (note.endsWith(")") ? note.replace(/\] \(.*/s, "]") : note));
    const input = { command: line, ...rest, where };
    return { ...commandCall(id, line, [...notes, ...more]), input };
  }
  if (kind === "edit" && files.length > 0) return { ...editCall(id, files, directory), paths };
  const input = { title, input: rawInput, paths, notes };
  const known = KINDS[kind ?? ""];
  const own = known ? undefined : tools.list().find(({ name }) => isSpotters(update, name));
  const [tool, ours] = own ? [own.name, "spotter" as const] : (known ?? ["Tool", "other" as const]);
  return toolCall({ id, tool, kind: ours, input, paths, summary: title });
}

/** The protocol has no field for a tool's server. Agents put it in the title, or in `_meta`. */
function isSpotters({ title, _meta }: ToolCallUpdate, name: string): boolean {
  const { server_name, tool_name } = Object(Object(_meta?.["gemini-cli"]).mcp);
  if (server_name) return server_name === "spotter" && tool_name === name;
  return /^(?:mcp_+)?spotter[_./]+([a-z]\w*)$/.exec(title ?? "")?.[1] === name;
}

/** Agents send both versions of a file whole. The lines that they share at each end are left out. */
function changed(before: string, after: string): string[] {
  const [old, next] = [marked("-", before), marked("+", after)];
  const same = (index: number): boolean => {
    const [one, other] = [old.at(index), next.at(index)];
    return one !== undefined && one.slice(1) === other?.slice(1);
  };
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && same(head)) head += 1;
  while (head + tail < most && same(-1 - tail)) tail += 1;
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  return [`@@ line ${head + 1} @@`, ...middle(old), ...middle(next)];
}
