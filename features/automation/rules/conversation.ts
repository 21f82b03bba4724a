// Where rules meet chat: standing intents, and replies to reports.

import { randomUUID } from "node:crypto";
import type { ChatContext } from "../../../core/domain/index.ts";
import { isOutside, lesserPermissions, type Work } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import { SAID } from "../../../core/ports/trigger.ts";
import { fill } from "../../../core/ports/wording.ts";
import { isInside } from "../../../core/system/paths.ts";
import { ruleStep } from "../../runs/index.ts";
import { decide } from "./decide.ts";
import type { Parts } from "./parts.ts";
import intentNote from "./prompts/intent.md?raw";

/** The title is the person's own words without what they quoted, unless it had to be cut. */
function wordsOf({ title, prompt }: Work): string {
  return title && title.length < 200 ? title : prompt;
}

export function noticeTopics(
  { kernel, active, runner }: Parts,
  work: Work,
  context: ChatContext,
): void {
  const { person, at } = context;
  const draft = {
    ...SAID,
    key: randomUUID(),
    trust: person.role,
    actor: person.account,
    payload: { text: wordsOf(work), at },
  };
  const arrival = { ...draft, at: kernel.now(), hops: 0 };
  const woken = active.all().filter((rule) => typeof decide(rule, arrival, active) === "object");
  if (woken.length > 0) kernel.events.record(draft);
  for (const { name } of woken) runner.note(work.lane, fill(intentNote, { name }));
}

/** The turn goes on in the report's session and directory, but in the person's lane. */
export function continueReport(
  { kernel, permissions, home: { workspace } }: Parts,
  work: Work,
  { quoted, person }: ChatContext,
): Work | undefined {
  const replied = kernel.runs.get(quoted?.run ?? 0);
  const report =
    ruleStep.of(replied)?.stage === "reply"
      ? kernel.runs.get(ruleStep.of(replied)?.of ?? 0)
      : replied;
  if (!replied || !report || report.priority === "person" || work.kind !== "agent")
    return undefined;
  if (person.role !== "owner" && report.actor !== person.account) return undefined;
  // A session that others read learns nothing private, and a private one is not opened to them.
  if (isPublic(work) && replied.audience === "owner") return undefined;
  const labels = ruleStep.set({ stage: "reply", of: report.id }, work);
  const { directory = work.directory, profile, sandbox, sessionId } = replied;
  if (replied.kind !== "agent" || !sessionId)
    return ruleStep.of(report) && { ...work, directory, labels };
  // That session has read outside text, which must not gain the person's rights unseen. It may do
  // what can be taken back in a project, but not in the workspace, whose notes are later obeyed.
  const isWorkspace =
    !directory || isInside(directory, workspace) || isInside(workspace, directory);
  const raised = sandbox || isWorkspace ? "ask" : "edits";
  const ceiling =
    isOutside(report.trust) && (report.permissions === "read" ? raised : report.permissions);
  const rights = ceiling
    ? lesserPermissions(work.permissions ?? permissions, ceiling)
    : work.permissions;
  const model = profile === work.profile ? work.model : replied.model;
  return {
    ...work,
    labels,
    directory,
    profile,
    model,
    sandbox,
    audience: replied.audience === "others" ? "others" : work.audience,
    permissions: rights,
    mode: ceiling && work.mode === "auto" ? undefined : work.mode,
    session: { of: replied.id },
    patient: true,
  };
}
