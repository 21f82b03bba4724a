// Spotter's tools as an MCP server inside the gateway. Its messages travel on the CLI's own pipes,
// so it needs no process, and works wherever the CLI runs.
import { type AgentTools, mcpResultOf } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { McpRequest } from "./protocol.ts";

const METHOD_NOT_FOUND = -32601;

export async function serveTools(tools: AgentTools, { message }: McpRequest): Promise<object> {
  const { id = 0, method, params = {} } = message;
  const reply = (result: object): object => ({ jsonrpc: "2.0", id, result });
  switch (method) {
    case "initialize":
      return reply({
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "spotter", version: "1" },
      });
    case "tools/list": {
      const _meta = { "anthropic/alwaysLoad": true };
      return reply({ tools: tools.list().map((tool) => ({ ...tool, _meta })) });
    }
    case "tools/call": {
      const result = await tools
        .call(params.name ?? "", params.arguments ?? {})
        .catch((error) => ({ text: reasonOf(error), failed: true }));
      return reply(mcpResultOf(result));
    }
    default:
      if (method === "ping" || message.id === undefined) return reply({});
      return { jsonrpc: "2.0", id, error: { code: METHOD_NOT_FOUND, message: method } };
  }
}
