// The tools with which an agent turns "every weekday at 9" into a rule.

import { z } from "zod";
import { isOutside, type Run } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { code } from "../../../core/ports/wording.ts";
import { originOf } from "../../projects/index.ts";
import { answer, undoButton } from "./commands.ts";
import { VERBS, type Viewer } from "./controls.ts";
import { changeOrders, hasReadOutside, makeRule } from "./making.ts";
import { versionOf } from "./parse.ts";
import type { Parts } from "./parts.ts";
import scheduleText from "./prompts/schedule-tool.md?raw";
import { type RuleSpec, ruleFields } from "./schema.ts";
import { wording } from "./wording.ts";

/** For a run that others read by way of its parent: no rule reports there. */
const NOWHERE = { channel: "", chat: "" };
const SUBCOMMANDS = {
  pause: "stop a rule from acting",
  resume: "let a paused rule act again",
  run: "run a rule now",
  delete: "remove a rule from rules.json",
  history: "show a rule's last runs",
};
const WHEN = ["in", "at", "cron", "every", "topic", "on"] as const;
const optional = (about: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(about);

const scheduleInput = z.strictObject({
  name: optional("Short, such as morning-plan."),
  in: optional("Once: 20m, 3h, 2d."),
  at: optional("Once, their time: 20:07, or 2027-04-15 20:07."),
  cron: optional("Their time: 0 9 * * 1-5."),
  every: optional("An interval: 30m."),
  topic: z
    .array(z.string())
    .optional()
    .describe("Once, when the person next says one of these words."),
  on: z.record(z.string(), z.unknown()).optional().describe("Any other trigger, as in rules.json."),
  timezone: optional("An IANA zone, only if the person names one."),
  notify: ruleFields.shape.notify.describe("A fixed message, with no agent."),
  prompt: ruleFields.shape.prompt.describe("For an agent that has not seen this conversation."),
  ...ruleFields.pick({
    command: true,
    gate: true,
    wake: true,
    project: true,
    about: true,
    urgent: true,
    once: true,
  }).shape,
  more: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Other fields of a rule: see `spotter rules schema`."),
  replace: z.boolean().optional().describe("Replace the rule that has this name."),
});
type ScheduleInput = z.output<typeof scheduleInput>;

function triggerOf(input: ScheduleInput, now: number, userZone: string): RuleSpec["on"] {
  const given = WHEN.filter((field) => input[field] !== undefined);
  if (given.length !== 1) throw new Error(`Give exactly one of ${WHEN.join(", ")}.`);
  const { at, cron, every, topic, on, timezone } = input;
  if (input.in !== undefined) {
    const parts = (input.in.match(/[\d.]+ ?[a-z]*|\S+/gi) ?? [""]).map(
      (part) => parseDuration(part) ?? Number.NaN,
    );
    const time = new Date(Math.ceil(parts.reduce((sum, part) => sum + part, now) / 1000) * 1000);
    if (Number.isNaN(time.getTime()))
      throw new Error('Write "in" with units: 90s, 20m, 1h30m or 2d.');
    return { at: time.toISOString().replace(".000", "") };
  }
  if (at === undefined || !/^\d\d?:\d\d$/.test(at))
    return on ?? JSON.parse(JSON.stringify({ at, cron, every, topic, timezone }));
  const [day, time = ""] = new Date(now)
    .toLocaleString("sv-SE", { timeZone: timezone ?? userZone })
    .split(" ");
  const isToday = at.padStart(5, "0") > time.slice(0, 5);
  const date = new Date(Date.parse(`${day}Z`) + (isToday ? 0 : 86_400_000))
    .toISOString()
    .slice(0, 10);
  return { at: `${date} ${at}`, ...(timezone && { timezone }) };
}

function viewerOf(run: Run | undefined): Viewer {
  return {
    language: "en",
    isOwner: !run || run.trust === "owner",
    account: run?.trust === "member" ? run.actor : undefined,
    group: run && isPublic(run) ? (run.to ?? NOWHERE) : undefined,
    run: run?.id,
  };
}

/** No rule ends by a run's doing without the person seeing it, and having the way back. */
function tellOfEnd(
  { kernel, people }: Parts,
  action: "pause" | "delete",
  name: string,
  run: Run,
): void {
  const { to, language } = originOf(run, people);
  const words = wording[language];
  const said = (action === "pause" ? words.paused : words.deleted)(code(name));
  const resume = { label: words.resume, command: `/rules resume ${name}` };
  const back = action === "pause" ? resume : run.trust === "owner" && undoButton(name, language);
  const message = { text: `${said} ${words.byRun(run.id)}`, buttons: back ? [[back]] : [] };
  const unprompted = run.priority !== "person";
  kernel.outbox.post({ to, message, run: run.id, silent: true, unprompted });
}

export function addTools(parts: Parts): void {
  const { kernel, people, actions, store, active, timezone } = parts;

  actions.add({
    name: "schedule",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description: scheduleText.trim().replaceAll("\n", " "),
      brief:
        "Set a reminder or schedule; never use a cron tool or /loop. Give in, at or cron, and notify or prompt. It can also watch a command, event or topic.",
      fields: ["in", "at", "cron", "notify", "prompt"],
      doing: { en: "Scheduling", zh: "正在设定时间" },
    },
    input: scheduleInput,
    run(input, { run }): string {
      const on = triggerOf(input, kernel.now(), timezone);
      const { about, notify, prompt, command, gate, wake, project, more } = input;
      const once = input.once ?? ("at" in on || "topic" in on || undefined);
      // A reminder is of no use in a digest.
      const urgent =
        input.urgent ??
        ((notify && run?.priority !== "background" && ("cron" in on || once)) || undefined);
      const body = {
        about,
        on,
        gate,
        wake,
        project,
        notify,
        prompt,
        command,
        once,
        urgent: urgent || undefined,
        ...more,
      };
      const name =
        input.name ??
        `${notify ? "reminder" : "rule"}-${versionOf([body, run?.actor]).slice(0, 4)}`;
      const existing = active.get(name);
      const viewer = viewerOf(run);
      if (
        existing &&
        !(input.replace && (viewer.isOwner || (existing.by && existing.by === viewer.account)))
      ) {
        throw new Error(
          `There is a rule named ${name}. Choose another name, or set "replace" if it is the person's.`,
        );
      }
      return makeRule(
        parts,
        JSON.parse(JSON.stringify(Object.assign({ name }, body, { name }))),
        run,
      );
    },
  });

  actions.add({
    name: "rule",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description:
        "List the person's rules, reminders and schedules with their next times, or act on one.",
      brief: "List, pause, run or delete rules and reminders.",
      doing: { en: "Looking at your rules", zh: "正在查看规则" },
    },
    cli: Object.entries(SUBCOMMANDS).map(([action, about]) => ({
      command: `rules ${action}`,
      about,
      arguments: ["name"],
      fixed: { action },
    })),
    input: z
      .object({ action: z.enum(["list", "history", ...VERBS]), name: z.string().optional() })
      .refine(({ action, name }) => action === "list" || name, "Give the name of the rule."),
    async run({ action, name = "" }, { run }): Promise<string> {
      if (run && isOutside(run.trust))
        throw new Error("A run fed by outside text cannot reach the rules.");
      // A rule's work may have more rights than the run that would set it going.
      const startsWork = action === "run" || action === "resume";
      const isAsked =
        run?.priority === "person" && run.permissions !== "read" && !hasReadOutside(kernel, run);
      if (startsWork && !isAsked && !originOf(run, people).shell) {
        throw new Error(`Only the person can do that: /rules ${action} ${name}`);
      }
      const viewer = viewerOf(run);
      if (action === "list") return (await answer(parts, "", viewer)).text;
      const found = parts.controls.find(name, viewer).name;
      const { text } = await answer(parts, `${action} ${found}`, viewer);
      if (run && (action === "pause" || action === "delete")) tellOfEnd(parts, action, found, run);
      return text;
    },
  });

  actions.add({
    name: "standing_order",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description:
        'Add or remove an order that every later run is to follow, such as "never deploy on Fridays". Only when the person says that it is to last.',
      brief: "Add or remove an order for every later run.",
      doing: { en: "Changing the standing orders", zh: "正在修改长期指令" },
    },
    input: z.object({ order: z.string().trim().min(1).max(1000), remove: z.boolean().optional() }),
    run({ order, remove }, { run }): string {
      const { orders } = store.current;
      if (remove && !orders.includes(order))
        throw new Error(`Give the order's exact words, one of: ${JSON.stringify(orders)}`);
      return changeOrders(parts, { order, remove }, run);
    },
  });
}
