// `spotter setup`: from nothing to a first answer on the phone. Each step first looks at what is
// already there, so it can be stopped anywhere and run again.

import { createHome, loadEnvironment } from "../../adapters/host/home/index.ts";
import type { Check } from "../../core/ports/check.ts";
import { joinReasons } from "../../core/ports/reason.ts";
import { SettingsError } from "../../core/ports/settings.ts";
import { runSpotter } from "../child.ts";
import type { Context } from "../context.ts";
import { checkAgent, checkSandbox } from "../doctor/accounts.ts";
import { isSupervised } from "../self/background.ts";
import { Connector } from "./channels.ts";
import { type Dialog, prompting, report, unattended } from "./dialog.ts";
import { addProjects, consoleAddress, install, linkCommand, mayOfferService } from "./extras.ts";
import { meetOwner } from "./phone.ts";
import { languageOf, type Words, wordsFor } from "./wording.ts";

export interface SetupOptions {
  yes?: boolean;
  feishu?: boolean;
  project?: string[];
  voice?: boolean;
  service?: boolean;
  wait?: number;
}

const SCAN_SECONDS = 600;

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export async function setup(context: Context, options: SetupOptions): Promise<void> {
  const words = wordsFor(context.environment);
  const wait = options.wait ?? (options.feishu ? SCAN_SECONDS : 0);
  const dialog = hasTerminal() && !options.yes ? prompting(words) : unattended(context, wait);
  await walk(context, dialog, words, { ...options, wait });
}

export async function walk(
  context: Context,
  given: Dialog,
  words: Words,
  options: SetupOptions,
): Promise<void> {
  const { home } = context;
  const { problems } = loadEnvironment(home, process.env);
  if (problems.length > 0) throw new SettingsError(joinReasons(problems));
  createHome(home);
  let hasFailed = false;
  const dialog: Dialog = {
    ...given,
    say(text, state) {
      hasFailed ||= state === "failed";
      given.say(text, state);
    },
  };

  let agent: Check;
  do {
    agent = await checkAgent(context.environment, languageOf(context.environment));
    report(given, agent);
  } while (agent.state === "failed" && (await dialog.confirm(words.checkAgain)));
  const sandbox = await checkSandbox(context.environment, languageOf(context.environment));
  for (const check of sandbox) if (check.state !== "ok") report(given, check);
  // At a prompt, a refusal is followed by another try, and is no failure of the whole.
  const connector = new Connector(context, given.prompts ? given : dialog, words);
  await connector.run(options);
  const hasApp = connector.connected.size > 0;
  if (!hasApp && !dialog.prompts && !hasFailed) dialog.say(words.noAppGiven, "warning");

  // A gateway started now would take the refused credentials from the environment.
  if (hasFailed && !hasApp) return finish(dialog, words.unfinished, 1);
  const command = isSupervised(context) ? connector.changed && "restart" : "start";
  if (command) {
    dialog.say(words.starting);
    const { ok, said } = await runSpotter(command, ...(command === "restart" ? ["--plain"] : []));
    if (!ok) throw new Error(said);
  }
  dialog.say(words.running, "ok");

  const waits = dialog.prompts || Boolean(options.wait);
  const isReached = !hasApp || (await meetOwner(context, dialog, words, waits));
  await addProjects(context, dialog, words, options.project ?? []);
  await install(dialog, words, "voice", options.voice);
  if (options.service || (dialog.prompts && (await mayOfferService(context))))
    await install(dialog, words, "service", options.service);
  await linkCommand(context, dialog, words);
  const url = await consoleAddress(context);
  if (url) dialog.say(words.console(url));
  hasFailed ||= agent.state === "failed" || (waits && !isReached);
  finish(dialog, hasFailed || !isReached ? words.unfinished : words.done, hasFailed ? 1 : 0);
}

function finish(dialog: Dialog, text: string, code: number): void {
  dialog.say(`${text}\n`);
  process.exitCode = code;
}
