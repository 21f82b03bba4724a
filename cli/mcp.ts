// `spotter mcp`: the gateway's tools as an MCP server on stdio. It outlives a gateway's restart.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { mcpResultOf, type Shown } from "../core/ports/agent.ts";
import { reasonOf } from "../core/ports/log.ts";
import type { Context } from "./context.ts";

export async function serveTools({ request }: Context, version: string): Promise<void> {
  const server = new Server({ name: "spotter", version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: await request<Tool[]>("tools.list"),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    try {
      const call = { name: params.name, input: params.arguments };
      const shown: Shown = {};
      const onEmit = (it: unknown): Shown => Object.assign(shown, it);
      const text = await request<string>("tools.call", call, { signal, onEmit });
      return mcpResultOf({ ...shown, text, failed: false });
    } catch (error) {
      return mcpResultOf({ text: reasonOf(error), failed: true });
    }
  });
  await server.connect(new StdioServerTransport());
}
