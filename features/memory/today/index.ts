// The facts of the day, with no model. A source that fails is named, and costs only its own part.
import { object } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import type { Language, Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import {
  excerpt,
  formatDay,
  formatTime,
  literal,
  translated,
} from "../../../core/ports/wording.ts";
import { daysBetween } from "../todo/dates.ts";
import { LISTS, readTodos } from "../todo/parse.ts";
import { byUrgency, describeTodo, describeUnlisted, isAwake } from "../todo/show.ts";
import { repositoryStates } from "./repositories.ts";
import { wording } from "./wording.ts";

export interface ServiceStatus {
  name: string;
  project?: string;
  state: "up" | "down" | "unknown";
}

const DAY_MS = 864e5;
const SERVICES_WAIT = 3000;
/** A backlog's to-do shows from this many days before it is due. */
const SOON = 7;

export function addToday(base: Base, services: () => Promise<ServiceStatus[]>): void {
  const { kernel, timezone } = base;
  const { workspace } = base.home;
  const { mask } = base.secrets;
  const { runs } = kernel;
  const line = (text: string, length = 80): string => literal(excerpt(mask(text), length));
  const titleOf = (run: Run): string => line(run.rule?.name ?? run.title ?? run.prompt, 50);

  function todos(language: Language): string[] {
    const today = formatDay(kernel.now(), timezone);
    const awake = readTodos(workspace, today).filter((todo) => isAwake(todo, today));
    const pressing = awake.filter(
      ({ path, due, priority }) =>
        path === LISTS[0] || priority === 1 || (due && daysBetween(today, due) <= SOON),
    );
    const lines = pressing.sort(byUrgency(today)).map((it) => describeTodo(it, today, language));
    const later = awake.length - pressing.length;
    if (later > 0) lines.push(wording[language].backlog(later));
    return [...lines, ...describeUnlisted(workspace, language)];
  }

  /** Of the last day, one for each rule, unless it was taken up again or the rule has recovered. */
  function failures(language: Language): string[] {
    const condition = "state IN ('failed', 'interrupted') AND endedAt >= ? ORDER BY id DESC";
    const seen = new Set<string | number>();
    return runs.table
      .select(condition, kernel.now() - DAY_MS)
      .filter(({ id, rule, parent }) => {
        if (seen.has(rule?.name ?? id)) return false;
        seen.add(rule?.name ?? id);
        if (runs.get(parent ?? 0)?.state === "failed") return false;
        const later = rule ? runs.recent({ rule: rule.name }, 3).filter((it) => it.id > id) : [];
        const isMended = later.some(({ state }) => state === "done");
        return !isMended && runs.recent({ continues: id }, 1).length === 0;
      })
      .map((run) => {
        const cause = line(run.failure?.message.replace(/\\(?=\p{P}|\p{S})/gu, "") ?? run.state);
        return wording[language].failure(titleOf(run), cause, run.id);
      });
  }

  async function serviceLines(language: Language): Promise<string[]> {
    const words = wording[language];
    const late = new Promise<never>((_, reject) => {
      setTimeout(() => reject(new Error(words.late)), SERVICES_WAIT).unref();
    });
    return (await Promise.race([services(), late])).map(({ name, project, state }) =>
      line(`${project ? `${project}/` : ""}${name}: ${words.states[state]}`),
    );
  }

  async function repositories(language: Language): Promise<string[]> {
    const directories = runs.recent({}, 300).flatMap(({ directory }) => directory ?? []);
    const states = await repositoryStates(directories.filter((it) => it !== workspace));
    return states.map((state) => line(wording[language].repository(state), 120));
  }

  async function facts(language: Language, most: number): Promise<string> {
    const words = wording[language];
    const sources: [string, () => string[] | Promise<string[]>][] = [
      [words.todo, () => todos(language).map(mask)],
      [
        words.questions,
        () => kernel.questions.open().map(({ text }) => line(text.replace(/```\w*|[*`\\]/g, ""))),
      ],
      [words.failed, () => failures(language)],
      [words.held, () => runs.inState("held").map(titleOf)],
      [words.services, () => serviceLines(language)],
      [words.repositories, () => repositories(language)],
    ];
    const sections = await Promise.all(
      sources.map(async ([title, source]) => {
        const lines = await (async () => source())().catch((error) => [
          words.unknown(line(reasonOf(error))),
        ]);
        const more = lines.length > most ? [words.more(lines.length - most)] : [];
        const shown = [...lines.slice(0, most), ...more];
        return shown.length > 0 ? [`**${title}**\n- ${shown.join("\n- ")}`] : [];
      }),
    );
    const weekday = new Date(kernel.now()).toLocaleString(language, {
      timeZone: timezone,
      weekday: "long",
    });
    const body = sections.flat().join("\n\n") || words.nothing;
    return `**${weekday} ${formatTime(kernel.now(), timezone)}**\n\n${body}`;
  }

  base.actions.add({
    name: "today",
    about: translated(wording, "about"),
    input: object({}),
    who: ["owner", "owner's run"],
    chat: { section: "day", first: true, read: () => ({}) },
    tool: {
      description:
        "The time, and the owner's to-dos, open questions, failed runs, services and repositories.",
      brief: "The day's to-dos, open questions, failures, services and repositories.",
      doing: { en: "Looking at your day", zh: "正在查看今天的情况" },
    },
    async run(_, { chat, language }) {
      const { plan, planPrompt, todo } = wording[language];
      const buttons = [
        { label: plan, command: planPrompt },
        { label: todo, command: "/todo" },
      ];
      return { text: await facts(language, chat ? 10 : 50), buttons: [buttons] };
    },
  });
}
