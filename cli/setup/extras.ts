// What setup offers once Spotter runs: projects, voice, the service and the command itself.
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { expandPath, originOf } from "../../adapters/host/home/index.ts";
import { findProgram } from "../../adapters/places/programs.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { isWithin } from "../../core/system/paths.ts";
import { runSpotter } from "../child.ts";
import { type Context, printable } from "../context.ts";
import { openAgent } from "../doctor/accounts.ts";
import { isWsl } from "../doctor/platform.ts";
import { failureOf, initOf } from "../self/init.ts";
import type { Dialog } from "./dialog.ts";
import type { Words } from "./wording.ts";

const MOST_PROJECTS = 8;

async function recentProjects({ environment, home }: Context): Promise<string[]> {
  const sessions = (await (await openAgent(environment))?.sessions?.()) ?? [];
  const isProject = (it: string): boolean =>
    existsSync(it) && !isWithin(home.root, it) && ![homedir(), home.workspace].includes(it);
  return [...new Set(sessions.map(({ directory }) => directory))]
    .filter(isProject)
    .slice(0, MOST_PROJECTS);
}

export async function addProjects(
  context: Context,
  dialog: Dialog,
  words: Words,
  named: string[],
): Promise<void> {
  const recent = named.length > 0 ? [] : await recentProjects(context);
  const chosen = named.map((it) => expandPath(it, process.env));
  if (recent.length > 0) {
    if (!dialog.prompts) dialog.say([words.recentProjects, ...recent].join("\n  "));
    const choices = recent.map((value) => ({ value, label: printable(value) }));
    chosen.push(...(await dialog.chooseMany(words.whichProjects, choices)));
  }
  for (const directory of chosen) {
    const name = basename(directory)
      .replace(/[^\p{L}\p{N}_-]+/gu, "-")
      .replace(/^-|-$/g, "");
    await context.request("projects.add", { name, directory }).then(
      () => dialog.say(words.added(name), "ok"),
      (error) => dialog.say(`${directory}: ${reasonOf(error)}`, "failed"),
    );
  }
}

export async function install(
  dialog: Dialog,
  words: Words,
  part: "voice" | "service",
  wanted?: boolean,
): Promise<void> {
  if (!(wanted ?? (await dialog.confirm(words[part], part === "service")))) return;
  dialog.say(words.working);
  const { ok, said } = await runSpotter(part, "install");
  dialog.say(said, ok ? "ok" : "failed");
}

/** Not if it is installed, nor where there is no service manager, as in a container. */
export async function mayOfferService(context: Context): Promise<boolean> {
  const { file, present } = initOf(context);
  return !isWsl(process.env) && !existsSync(file) && !(await failureOf(present));
}

/** In a checkout there is no `spotter` to type, though every message speaks of one. */
export async function linkCommand(
  { home, environment }: Context,
  dialog: Dialog,
  words: Words,
): Promise<void> {
  const link = join(homedir(), ".local/bin/spotter");
  if (
    existsSync(link) ||
    findProgram("spotter", environment) ||
    !(await dialog.confirm(words.link(link)))
  )
    return;
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true }); // A link to a checkout that has moved.
  symlinkSync(join(originOf(home.program), "bin/spotter.js"), link);
  const isOnPath = environment.PATH?.split(delimiter).includes(dirname(link));
  if (!isOnPath) dialog.say(words.notOnPath(dirname(link)));
}

/** Nothing if the console is off, or its port is taken, which `spotter status` tells. */
export function consoleAddress({ request }: Context): Promise<string | undefined> {
  return request<{ url?: string }>("console.address").then(
    ({ url }) => url,
    () => undefined,
  );
}
