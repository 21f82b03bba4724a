// Takes a dialog of a session at the desk to the phone, once the person has left the keyboard. Claude
// Code shows the dialog while its hook runs, and does not end the hook when it is answered there.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describeCall } from "../../adapters/agents/claude/calls.ts";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import type { Context } from "../context.ts";
import { dialogSince, hasEnded, idleMs } from "./desk-session.ts";
import { watchResult } from "./desk-transcript.ts";

export interface HookInput {
  hook_event_name?: string;
  notification_type?: string;
  session_id?: string;
  transcript_path?: string;
  cwd?: string;
  message?: string;
  last_assistant_message?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
}

const LOOK_MS = 300;
/** For some calls the dialog waits for the hook, so one that has not come by then is let come. */
const APPEARS_MS = 3000;
const RECONNECT_MS = 2000;
/** Their dialogs want more than a yes or a no. */
const NOT_RELAYED = ["AskUserQuestion", "ExitPlanMode"];

/** Aborts once the dialog is gone. */
function watchDialog(hasResult?: () => Promise<boolean>): AbortSignal {
  const gone = new AbortController();
  const until = Date.now() + APPEARS_MS;
  let mine: number | undefined;
  const timer = setInterval(async () => {
    const since = await dialogSince();
    if (since) mine ??= since;
    // The next dialog can come between two looks.
    const isOver = since !== undefined && (mine ? since !== mine : Date.now() > until);
    if (!hasEnded() && !isOver && !(await hasResult?.())) return;
    clearInterval(timer);
    gone.abort();
  }, LOOK_MS).unref();
  return gone.signal;
}

async function untilAway(awayMs: number, signal: AbortSignal): Promise<void> {
  for (let idle = await idleMs(); idle < awayMs; idle = await idleMs()) {
    await sleep(awayMs - idle, undefined, { signal });
  }
  signal.throwIfAborted();
}

/** It exists while a hook has the session's permission in hand. */
function markerOf({ home }: Context, { session_id: session = "" }: HookInput): string {
  return join(home.state, "desk", `session-${encodeURIComponent(session)}`);
}

/** Whether a notice of this dialog is needed. Rejects if it is answered while the person is there. */
export async function needsNotice(
  context: Context,
  told: HookInput,
  awayMs: number,
): Promise<boolean> {
  const isPermission = told.notification_type === "permission_prompt";
  if (isPermission && existsSync(markerOf(context, told))) return false;
  await untilAway(awayMs, watchDialog());
  return true;
}

/** Prints the phone's answer for Claude Code. Rejects if there is none. */
export async function relayPermission(
  context: Context,
  told: HookInput,
  awayMs: number,
): Promise<void> {
  const { tool_name: tool = "", tool_input: input = {}, cwd: directory = "" } = told;
  // A script's session has no dialog, and must not wait for anyone.
  if (NOT_RELAYED.includes(tool) || process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk")) return;
  await context.request("ping");
  const signal = watchDialog(watchResult(told.transcript_path ?? "", tool, input));
  const marker = markerOf(context, told);
  mkdirSync(dirname(marker), { recursive: true });
  writeFileSync(marker, "");
  process.once("exit", () => rmSync(marker, { force: true }));
  process.once("SIGTERM", () => process.exit());
  await untilAway(awayMs, signal);

  const request = { directory, call: describeCall("", tool, input, directory) };
  const ask = (): Promise<{ allowed: boolean }> =>
    context
      .request<{ allowed: boolean }>("desk.permission", request, { signal })
      .catch(async (error) => {
        // After a restart it is asked anew, as long as the dialog is known to be there.
        if (!(error instanceof GatewayDown) || !(await dialogSince())) throw error;
        await sleep(RECONNECT_MS, undefined, { signal });
        return ask();
      });
  const decision = (await ask()).allowed
    ? { behavior: "allow" }
    : {
        behavior: "deny",
        message: "The person denied this call. Do not try another way to do it.",
      };
  context.print(
    JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } }),
  );
}
