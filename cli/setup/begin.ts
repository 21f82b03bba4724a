// What `make start` does after building.
import { existsSync } from "node:fs";
import { loadEnvironment } from "../../adapters/host/home/index.ts";
import type { Context } from "../context.ts";
import { checkAgent } from "../doctor/accounts.ts";
import { isSupervised, start } from "../self/background.ts";
import { appsIn } from "./channels.ts";
import { prompting, report, unattended } from "./dialog.ts";
import { consoleAddress } from "./extras.ts";
import { hasTerminal, walk } from "./index.ts";
import { languageOf, wordsFor } from "./wording.ts";

export async function begin(context: Context): Promise<void> {
  const { home, environment } = context;
  const words = wordsFor(environment);
  const plain = unattended(context, 0);
  const dialog = hasTerminal() && !existsSync(home.ledger) ? prompting(words) : plain;
  if (await dialog.confirm(words.offer)) {
    await walk(context, dialog, words, {});
    process.exitCode = 0; // Spotter runs; a step that was skipped is no failure of `make`.
    if (!isSupervised(context)) return;
  } else {
    const wasRunning = isSupervised(context);
    await start(context);
    const [agent, url] = await Promise.all([
      checkAgent(environment, languageOf(environment)),
      consoleAddress(context),
    ]);
    if (agent.state !== "ok") report(plain, agent);
    if (url) plain.say(words.console(url));
    plain.say(wasRunning ? words.howToReload : words.howToStop);
  }
  if (appsIn(loadEnvironment(home, process.env).environment).length > 0) return;
  if (hasTerminal()) await (await import("../chat/index.ts")).chat(context, []);
  else plain.say(words.howToChat);
}
