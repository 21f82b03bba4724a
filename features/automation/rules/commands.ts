// /rules, and /cron for the schedules among them.

import { type ChatContext, inChat } from "../../../core/domain/index.ts";
import type { CommandButton, Language, Message } from "../../../core/kernel/index.ts";
import { code, fence, literal } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { type RuleSummary, VERBS, type Viewer } from "./controls.ts";
import type { Parts } from "./parts.ts";
import { answerReminder } from "./reminders.ts";
import { detailOf, historyOf, lineOf } from "./report.ts";
import { wording } from "./wording.ts";

const MOST_BUTTONS = 12;
const USAGE = "[NAME | pause, resume, run, delete, undo or history NAME]";

export function buttonsOf(
  { name, paused, builtIn }: RuleSummary,
  language: Language,
): CommandButton[][] {
  const actions = [
    "run",
    paused ? "resume" : "pause",
    ...(builtIn ? [] : ["delete" as const]),
  ] as const;
  const labels = { ...wording[language], run: wording[language].runNow };
  return [
    actions.map((action) => ({ label: labels[action], command: `/rules ${action} ${name}` })),
  ];
}

export function undoButton(name: string, language: Language): CommandButton {
  return { label: wording[language].undo, command: `/rules undo ${name}`, once: true };
}

/** Brings back the rule as it was before it was deleted or replaced. */
function undo({ store, controls }: Parts, name: string, viewer: Viewer): Message {
  const { language } = viewer;
  const former = store.former(name);
  if (!former) return { text: wording[language].nothingToUndo(code(name)) };
  store.check(former);
  store.setAside(name);
  store.put(former);
  const summary = controls.summary(controls.find(name, viewer), language);
  return { text: `${wording[language].restored} ${detailOf(summary, language)}` };
}

function overview({ store, controls }: Parts, viewer: Viewer, onlySchedules: boolean): Message {
  const words = wording[viewer.language];
  const rules = controls.list(viewer).filter(({ schedule }) => schedule || !onlySchedules);
  const seesAll = viewer.isOwner && !viewer.group;
  const orders = seesAll && !onlySchedules ? store.current.orders : [];
  const text = [
    seesAll &&
      store.problem &&
      `${words.badFile(store.isVoid)}\n${fence(store.problemIn(viewer.language))}`,
    rules.map((rule) => lineOf(rule, viewer.language)).join("\n"),
    rules.every(({ builtIn }) => builtIn) && words.none,
    orders.length > 0 &&
      `${words.orders}\n${orders.map((it, index) => `${index + 1}. ${literal(it)}`).join("\n")}`,
  ];
  const buttons = rules
    .slice(0, MOST_BUTTONS)
    .map(({ name }) => ({ label: name, command: `/rules show ${name}` }));
  const rows = inGroupsOf(2, buttons);
  return { text: text.filter(Boolean).join("\n\n"), buttons: rows };
}

/** Throws for a rule that is not there. */
export async function answer(
  parts: Parts,
  args: string,
  viewer: Viewer,
  onlySchedules = false,
): Promise<Message> {
  const { store, controls, timezone } = parts;
  const { language } = viewer;
  const [first = "list", name, ...more] = args.trim().split(/\s+/).filter(Boolean);
  const verb = first.toLowerCase();
  if (!name && verb === "reload" && viewer.isOwner) store.reload();
  if (!name && (verb === "list" || verb === "reload"))
    return overview(parts, viewer, onlySchedules);
  if (name && (verb === "done" || verb === "snooze"))
    return answerReminder(parts, [verb, name, ...more], viewer);
  if (name && verb === "undo" && viewer.isOwner) return undo(parts, name, viewer);
  const action = VERBS.find((it) => it === (verb === "remove" ? "delete" : verb));
  const isVerb = action !== undefined || verb === "show" || verb === "history";
  if (isVerb !== (name !== undefined)) return { text: wording[language].usage(literal(USAGE)) };
  const rule = controls.find(name ?? first, viewer);
  if (action) {
    const said = await controls.act(action, rule, viewer);
    if (action === "delete" && viewer.isOwner)
      return { text: said, buttons: [[undoButton(rule.name, language)]] };
    if (action !== "resume") return { text: said };
    return {
      text: `${said}\n\n${detailOf(controls.summary(controls.find(rule.name, viewer), language), language)}`,
    };
  }
  const summary = controls.summary(rule, language);
  const history = historyOf(
    controls.history(rule, verb === "history" ? 20 : 5),
    timezone,
    language,
  );
  return {
    text: `${detailOf(summary, language)}\n\n${history}`,
    buttons: buttonsOf(summary, language),
  };
}

function viewerIn({ person, language, event }: ChatContext): Viewer {
  const hasTapped = (event?.payload as { tapped?: boolean } | undefined)?.tapped;
  return { language, account: person.account, isOwner: person.role === "owner", hasTapped };
}

export function addCommands(parts: Parts): void {
  for (const name of ["rules", "cron"] as const) {
    parts.actions.add({
      name,
      about: { en: wording.en.about[name], zh: wording.zh.about[name] },
      who: ["owner", "member"],
      run: (args, caller) => answer(parts, args, viewerIn(inChat(caller)), name === "cron"),
      chat: {
        usage: USAGE,
        section: "work",
        first: name === "cron" || undefined,
        groupPart: (args, context) =>
          args
            ? undefined
            : overview(parts, { ...viewerIn(context), group: context.at }, name === "cron"),
      },
    });
  }
}
