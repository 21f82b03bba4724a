// The Claude hook for sessions at the desk. It must never get in such a session's way.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writePrivately } from "../../adapters/host/home/files.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { readSettings as readValues } from "../../core/ports/settings.ts";
import { settings as automation } from "../../features/automation/rules/settings.ts";
import type { Context } from "../context.ts";
import { quote, writeLauncher } from "../supervisor/node-path.ts";
import { type HookInput, needsNotice, relayPermission } from "./desk-dialog.ts";
import { configFolder, idleMs } from "./desk-session.ts";
import { readPayload } from "./emit.ts";

interface Group {
  matcher?: string;
  hooks?: { type: string; command?: string; timeout?: number }[];
}

/** A session that has finished also grows idle, which would be a second message about it. */
const MATCHERS = {
  Stop: undefined,
  Notification: "permission_prompt|elicitation_dialog",
  PermissionRequest: undefined,
};
/** A dialog may wait for days, and its hook with it. */
const WAIT_SECONDS = 7 * 86_400;
const MARK = " desk hook";

function readSettings(file: string): { hooks?: Record<string, Group[]> } {
  try {
    return JSON.parse((existsSync(file) && readFileSync(file, "utf8").trim()) || "{}");
  } catch (error) {
    throw new Error(`${file} cannot be read (${reasonOf(error)}). Mend it first; it is unchanged.`);
  }
}

export function setHook({ home, print }: Context, wanted: boolean): void {
  const file = join(configFolder(), "settings.json");
  const { hooks = {}, ...others } = readSettings(file);
  const node = wanted ? writeLauncher(join(home.releases, "node")) : "";
  const program = [node, join(home.source, "bin", "spotter.js")].map(quote).join(" ");
  const command = `SPOTTER_HOME=${quote(home.root)} ${program}${MARK}`;
  for (const [event, matcher] of Object.entries(MATCHERS)) {
    const groups = (hooks[event] ?? [])
      .map((group) => ({
        ...group,
        hooks: group.hooks?.filter((it) => !it.command?.endsWith(MARK)),
      }))
      .filter((group) => group.hooks?.length !== 0);
    const timeout = event === "Stop" ? undefined : WAIT_SECONDS;
    hooks[event] = wanted
      ? [...groups, { matcher, hooks: [{ type: "command", command, timeout }] }]
      : groups;
    if (hooks[event].length === 0) delete hooks[event];
  }
  const settings = Object.keys(hooks).length > 0 ? { ...others, hooks } : others;
  writePrivately(file, `${JSON.stringify(settings, null, 2)}\n`);
  print(
    wanted ? `Added to ${file}. It counts from the next Claude session.` : `Removed from ${file}.`,
  );
}

export async function hook(context: Context): Promise<void> {
  // Spotter's own runs read the same settings.
  if (process.env.SPOTTER_TOKEN) return;
  const told = ((await readPayload(context)) ?? {}) as HookInput;
  // News of the desk is stale by the next start, and a session must not see Spotter's errors.
  await pass(context, told).catch(() => undefined);
}

async function pass(context: Context, told: HookInput): Promise<void> {
  const awayMs = readValues(automation, context.environment).SPOTTER_DESK_IDLE;
  const { hook_event_name: event } = told;
  if (event === "PermissionRequest") return relayPermission(context, told, awayMs);
  const isNews =
    event === "Stop" ? (await idleMs()) >= awayMs : await needsNotice(context, told, awayMs);
  if (!isNews) return;
  const type = event === "Stop" ? "desk.finished" : "desk.waiting";
  const payload = {
    project: basename(told.cwd ?? ""),
    directory: told.cwd,
    session: told.session_id,
    message: told.last_assistant_message ?? told.message,
  };
  await context.request("events.emit", { type, payload });
}
