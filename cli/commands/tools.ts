// Spotter's own tools, for any agent: as subcommands, and as an MCP server.
import type { Command } from "commander";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import type { ToolDescription } from "../../core/ports/agent.ts";
import type { Context } from "../context.ts";
import { dashed } from "../fields.ts";
import { table } from "../table.ts";
import { addTool } from "../tools.ts";

const listTools = ({ request }: Context): Promise<ToolDescription[]> => request("tools.list");

export function register(program: Command, context: Context): void {
  program
    .command("tools")
    .description("list the agent's tools; `spotter NAME` or `spotter tools NAME` calls one")
    .option("--json", "print JSON, with each tool's schema")
    .action(async (options) => {
      const tools = await listTools(context);
      const rows = tools.map(({ name, description }) => [
        dashed(name),
        description.replace(/(?<=\.)\s.*/s, ""),
      ]);
      context.show(options, tools, table(rows, process.stdout.columns));
    });
  program
    .command("mcp")
    .description("offer those tools as an MCP server on stdio")
    .action(async () => (await import("../mcp.ts")).serveTools(context, program.version() ?? ""));
}

/** Only the gateway knows its tools, so it is asked when the words name no fixed command. */
export async function addTools(program: Command, context: Context, words: string[]): Promise<void> {
  const [first, second] = words[0] === "help" ? words.slice(1) : words;
  const find = (name = ""): Command | undefined =>
    program.commands.find((it) => [it.name(), ...it.aliases()].includes(name));
  const [parent = program, name] = first === "tools" ? [find(first), second] : [program, first];
  if (!name || name.startsWith("-") || (parent === program && find(name))) return;
  try {
    for (const tool of await listTools(context)) {
      if (parent !== program || !find(dashed(tool.name))) addTool(parent, tool, context);
    }
  } catch (error) {
    if (!(error instanceof GatewayDown) || parent !== program) throw error;
    program.showHelpAfterError(`Add --help for usage. If it is a tool: ${error.message}`);
    program.addHelpText("after", `\nIf ${name} is a tool: ${error.message}`);
  }
}
