// What `spotter` does for the far side: Spotter's tools, as that run, and nothing else. The other
// subcommands work on this machine's files, which another machine must not reach.
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Shown, ToolDescription, ToolResult } from "../../../core/ports/agent.ts";
import type { Home } from "../../../core/ports/home.ts";
import type { Place } from "../../../core/ports/place.ts";
import { serveTools } from "../../agents/claude/tools.ts";
import { callGateway } from "../../host/control/client.ts";
import type { Answer, Reply } from "./calls.ts";

const LISTS = ["", "tools", "help", "--help", "-h"];

export function offerTools(home: Home, local: Place, token: string): Answer {
  const list = (): Promise<ToolDescription[]> =>
    callGateway(home.socket, "tools.list", {}, { token });

  /** One line of an MCP client. */
  async function speakMcp(line: string): Promise<Reply> {
    const message = JSON.parse(line);
    if (message.id === undefined || !message.method) return { code: 0, text: "" };
    const tools = message.method === "tools/list" ? await list() : [];
    async function call(name: string, input: unknown): Promise<ToolResult> {
      const shown: Shown = {};
      const options = { token, onEmit: (it: unknown) => Object.assign(shown, it) };
      const text = await callGateway<string>(home.socket, "tools.call", { name, input }, options);
      return { ...shown, text, failed: false };
    }
    const server = { command: "", args: [], env: {} };
    const reply = await serveTools(
      { list: () => tools, call, server },
      { subtype: "mcp_message", message },
    );
    return { code: 0, text: `${JSON.stringify(reply)}\n` };
  }

  async function runTool(words: string[], input: string): Promise<Reply> {
    const { stdin, stdout, stderr, exited } = local.launch({
      program: process.execPath,
      args: [join(home.program, "bin", "spotter.js"), "tools", ...words],
      directory: "/",
      env: { SPOTTER_HOME: home.root, SPOTTER_TOKEN: token },
    });
    stdin.on("error", () => {}).end(input); // It need not read its input.
    const [output, errors, exit] = await Promise.all([text(stdout), text(stderr), exited]);
    return { code: exit.code ?? 1, text: exit.error ?? output + errors };
  }

  return async ([name = "", ...args], input) => {
    if (name === "mcp") return speakMcp(input);
    const [tool, ...rest] = name === "tools" ? args : [name, ...args];
    if (!tool || LISTS.includes(tool)) return runTool([], "");
    if ((await list()).some((it) => it.name === tool.replaceAll("-", "_"))) {
      return runTool([tool, ...rest], input);
    }
    throw new Error(
      `On another machine, spotter offers only its tools, and "${tool}" is none. See: spotter tools`,
    );
  };
}
