// Talking to the gateway, and looking into it.
import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { LEVELS } from "../../adapters/host/log/index.ts";
import { reasonOf } from "../../core/ports/log.ts";
import type { Context } from "../context.ts";
import { asOwner } from "../rights.ts";
import { readStatus } from "../status.ts";
import { isAlive, readHolders } from "../supervisor/lock.ts";

type Json = { json?: boolean };
type Report = { text: string };

export function wholeNumber(text: string): number {
  if (!/^#?\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text.replace("#", ""));
}

export function register(program: Command, context: Context): void {
  program
    .command("chat")
    .description("chat as the owner; with TEXT, print the answer and exit")
    .argument("[text...]", "one message; - or a pipe reads it from stdin")
    .action(async (words) => (await import("../chat/index.ts")).chat(context, words));
  program
    .command("status")
    .description("show whether Spotter runs, and what it is doing")
    .option("--json", "print JSON")
    .action((options) => status(context, options));
  program
    .command("logs")
    .description("show the end of the log")
    .option("-n, --lines <count>", "how many lines", wholeNumber, 50)
    .option("-f, --follow", "keep printing new lines")
    .addOption(new Option("--level <level>", "the least level").choices(LEVELS).default("debug"))
    .option("--json", "print one JSON object a line")
    .hook("preAction", asOwner(context))
    .action(async (options) => (await import("../logs.ts")).logs(context, options));
  program
    .command("replay")
    .description("rebuild the state from the ledger, and compare")
    .option("--json", "print JSON")
    .hook("preAction", asOwner(context))
    .action((options) => compare(context, options));
}

async function show(context: Context, options: Json, report: Report): Promise<void> {
  const markdown = options.json ? undefined : await import("../markdown.ts");
  context.show(options, report, markdown?.renderMarkdown(report.text, context.paint) ?? "");
}

async function status(context: Context, options: Json): Promise<void> {
  try {
    const report = { running: true, ...(await readStatus(context)) };
    const pairing = `\n\nTo become the owner, send this code to the bot: **${report.pairingCode}**`;
    await show(
      context,
      options,
      report.pairingCode ? { ...report, text: report.text + pairing } : report,
    );
  } catch (error) {
    const starting =
      error instanceof GatewayDown && isAlive(readHolders(context.home.root)?.supervisor);
    const text = starting
      ? "Spotter is starting. If that lasts, see `spotter logs`."
      : reasonOf(error);
    context.show(options, { running: false, starting, text }, text);
    process.exitCode = 1;
  }
}

async function compare({ home, show }: Context, options: Json): Promise<void> {
  if (!existsSync(home.ledger)) {
    throw new Error(`There is no ledger at ${home.ledger}. Check SPOTTER_HOME, or start Spotter.`);
  }
  const { openDatabase } = await import("../../adapters/host/sqlite/index.ts");
  const { replay } = await import("../../core/kernel/index.ts");
  const database = openDatabase(home.ledger, { readonly: true });
  const result = replay(database);
  database.close();
  const lines = result.differences.map(
    ({ noun, id, rebuilt = "nothing", stored = "nothing" }) =>
      `${noun} ${id} differs.\n  ledger: ${rebuilt}\n  state:  ${stored}`,
  );
  show(options, result, lines.join("\n") || `The state matches all ${result.entries} entries.`);
  if (lines.length > 0) process.exitCode = 1;
}
