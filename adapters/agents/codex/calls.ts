import type { ToolCall } from "../../../core/ports/agent.ts";
import { commandCall, editCall, marked, toolCall } from "../calls.ts";
import type { Change, Item } from "./protocol.ts";
import { innerLine, pathsRead } from "./reading.ts";

/** The call that an item stands for, if it is one of Codex's own tools or of an MCP server. */
export function callOf(item: Item, directory: string): ToolCall | undefined {
  const { id } = item;
  switch (item.type) {
    case "commandExecution":
      return shellCall(id, item.command, item.cwd, directory);
    case "fileChange":
      return editCall(id, item.changes.flatMap(filesOf), directory);
    case "mcpToolCall":
      return mcpCall(id, item.server, item.tool, item.arguments);
    case "webSearch":
      return toolCall({ id, tool: "Search", kind: "network", input: {}, summary: item.query });
    case "imageView": {
      const { path } = item;
      return toolCall({
        id,
        tool: "Read",
        kind: "read",
        input: path,
        paths: [path],
        summary: path,
      });
    }
    default:
      return undefined;
  }
}

export function shellCall(id: string, command: string, cwd: string, directory: string): ToolCall {
  const line = innerLine(command);
  const call = commandCall(id, line, cwd === directory ? [] : [`in ${cwd}`]);
  const paths = pathsRead(line, cwd);
  return { ...call, input: { command: line, cwd }, ...(paths && { kind: "read", paths }) };
}

export function mcpCall(id: string, server: string, tool: string, input: unknown): ToolCall {
  return toolCall({ id, tool: `mcp__${server}__${tool}`, kind: "other", input, summary: tool });
}

function filesOf({ path, kind, diff }: Change): { path: string; lines: string[] }[] {
  if (kind.type === "add") return [{ path, lines: ["@@ the whole file @@", ...marked("+", diff)] }];
  if (kind.type === "delete") return [{ path, lines: ["@@ deleted @@", ...marked("-", diff)] }];
  const moved = kind.move_path ? [{ path: kind.move_path, lines: ["@@ moved here @@"] }] : [];
  return [{ path, lines: diff.trimEnd().split("\n") }, ...moved];
}
