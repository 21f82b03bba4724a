// Talking to the gateway, and looking into it.
import { type Command, InvalidArgumentError, Option } from "commander";
import { LEVELS } from "../../adapters/host/log/index.ts";
import type { Context } from "../context.ts";
import { asOwner } from "../rights.ts";
import { showStatus } from "../status.ts";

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
    .action((options) => showStatus(context, options));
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
    .action(async (options) => (await import("../replay.ts")).compare(context, options));
}
