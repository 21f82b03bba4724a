import type { Base, ChatContext } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import type { Allowance } from "../../../core/ports/agent.ts";
import { formatTime, literal, translated } from "../../../core/ports/wording.ts";
import type { Quota } from "./quota.ts";
import { formatDollars, type Total } from "./spending.ts";
import { type Words, wording } from "./wording.ts";

export { Quota } from "./quota.ts";
export { settings } from "./settings.ts";
export { formatDollars } from "./spending.ts";

export interface UsageReport {
  text: string;
  /** The last 30, oldest first. */
  days: (Total & { day: string })[];
  conversations: (Total & { name: string })[];
  rules: (Total & { name: string })[];
  allowances: Allowance[];
}

const WEEK = 7;
const LISTED = 8;

function line(name: string, total: Total, words: Words): string {
  return `- ${literal(name)}: ${literal(formatDollars(total))}, ${words.runs(total.runs)}`;
}

/** Shows what was spent, and what holds work back. */
export function showUsage(
  base: Base,
  quota: Quota,
  nameOf: (conversation: string) => string,
): void {
  const { timezone, people } = base;
  const { spending, dailyBudget } = quota;

  function report(language: Language): UsageReport {
    const words = wording[language];
    const days = spending.byDay(30);
    const rules = spending.byScope(WEEK, "rule");
    const conversations = spending
      .byScope(WEEK, "conversation")
      .map((total) => ({ ...total, name: nameOf(total.name) }));
    const allowances = quota.allowances();
    const week = days.slice(-WEEK).filter(({ runs }) => runs > 0);
    const section = (title: string, totals: (Total & { name: string })[]): string | false =>
      totals.length > 0 &&
      [`**${title}**`, ...totals.slice(0, LISTED).map((it) => line(it.name, it, words))].join("\n");
    const [today, ownWork] = [spending.today(), spending.today("housekeeping")];
    const budget = dailyBudget === undefined ? "" : ` ${words.ofBudget(`$${dailyBudget}`)}`;
    const text = [
      `**${words.today}**: ${literal(formatDollars(today))}${budget}, ${words.runs(today.runs)}`,
      ownWork.runs > 0 && line(words.ownWork, ownWork, words),
      ...allowances.map(({ window, used, resetsAt }) => {
        const share = used === undefined ? "?" : `${Math.round(used * 100)}%`;
        return words.allowance(
          window.replaceAll("_", " "),
          share,
          resetsAt ? formatTime(resetsAt, timezone) : "",
        );
      }),
      section(
        words.days,
        week.map((total) => ({ ...total, name: total.day })),
      ),
      section(words.conversations, conversations),
      section(words.rules, rules),
      week.some(({ estimated }) => estimated) && literal(words.estimates),
      week.some(({ guessed }) => guessed !== undefined) && literal(words.unpriced),
    ];
    return { text: text.filter(Boolean).join("\n\n"), days, conversations, rules, allowances };
  }

  function ofConversation({ conversation, language }: ChatContext): string {
    const days = spending.byDay(WEEK, `conversation:${conversation.key}`);
    const used = days.filter(({ runs }, index) => runs > 0 || index === WEEK - 1);
    return used.map((total) => line(total.day, total, wording[language])).join("\n");
  }

  base.status.add("usage", (language) => quota.openBreakers().map((hold) => hold.text(language)));
  base.actions.add({
    name: "usage",
    about: translated(wording, "about"),
    who: ["owner", "member", "owner's run"],
    chat: { section: "talk", timeless: true, groupPart: (_args, chat) => ofConversation(chat) },
    cli: { command: "usage", about: "show cost by day, conversation and rule" },
    console: true,
    run: (_args, { chat, trust }) =>
      chat && trust !== "owner"
        ? { text: ofConversation(chat) }
        : report(chat?.language ?? people.ownerLanguage()),
    show: ({ text }) => text,
  });
}
