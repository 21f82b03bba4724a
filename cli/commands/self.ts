import type { Command } from "commander";
import type { Context } from "../context.ts";

const NOW = "do not wait for running work";

export function register(program: Command, context: Context): void {
  const background = () => import("../self/background.ts");
  const orders = () => import("../self/orders.ts");
  const service = () => import("../self/service.ts");
  const trials = () => import("../self/trials.ts");

  // bin/spotter.js hands a plain `run` to the supervisor without loading any of this.
  program.command("run").description("run Spotter in the foreground");
  program
    .command("start")
    .description("run Spotter in the background")
    .action(async () => (await background()).start(context));
  program
    .command("stop")
    .description("stop Spotter")
    .action(async () => (await background()).stop(context));
  program
    .command("restart")
    .description("restart, on the changed source if it passes the checks")
    .option("--plain", "keep the running release, whatever the source holds")
    .option("--now", NOW)
    .action(async (options) => (await orders()).restart(context, options));
  program
    .command("rollback")
    .description("go back to the release before this one")
    .option("--now", NOW)
    .action(async (options) => (await orders()).rollBack(context, options));
  program
    .command("update")
    .description("merge the newest version with local changes, and restart on it")
    .argument(
      "[from]",
      "a git remote for a clone; otherwise a git URL, package or tarball, which is remembered",
    )
    .action(async (from) => (await orders()).update(context, from));

  const services = program.command("service").description("start Spotter with the computer");
  services
    .command("install")
    .description("write and start a systemd user unit or a launchd agent")
    .action(async () => (await service()).install(context));
  services
    .command("uninstall")
    .description("stop and remove it")
    .action(async () => (await service()).uninstall(context));

  // One release calls these in another, so they stay as they are.
  const self = program.command("self", { hidden: true });
  self.command("probe").action(async () => (await trials()).probe(context));
  self.command("open <ledger>").action(async (ledger) => (await trials()).open(context, ledger));
  self
    .command("settings <channel> [owner]")
    .option("--language <language>", "en or zh")
    .action(async (channel, owner, { language }) =>
      (await trials()).settings(context, channel, owner, language),
    );
  self.command("reach <channel>").action(async (name) => (await trials()).reach(context, name));
}
