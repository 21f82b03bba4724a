// Commands that change which session a conversation is in. Behind open runs they wait their turn,
// as a job in the same lane, so that each message is answered in the session it was written to.

import { type ChatContext, type Reply, rethrow } from "../../../../core/domain/index.ts";
import type { Work } from "../../../../core/kernel/index.ts";
import { code, excerpt, formatTime, literal } from "../../../../core/ports/wording.ts";
import type { ChatBase } from "../../base.ts";
import { blocksLane } from "../turns.ts";
import { wording } from "../wording.ts";
import { command } from "./define.ts";
import { listSessions } from "./past-sessions.ts";

const SWITCH = "switch-session";
const LISTED = 8;

export function addSessionCommands(base: ChatBase): void {
  const { kernel, actions, conversations, timezone } = base;
  const { runner, profiles, sessions, hooks } = base.runs;
  const { runs } = kernel;

  function switchNow(work: Work, since: number, session: string): string {
    runner.clear({ ...work, kind: "agent" }, since, session || undefined);
    return wording[work.language ?? "en"][session ? "resumed" : "cleared"];
  }

  async function switchTo(session: string, context: ChatContext): Promise<Reply> {
    const work = conversations.work(context.conversation, session);
    for (const { id } of runs.open(work.lane).filter(blocksLane)) await runner.stop(id);
    const ahead = runs
      .open(work.lane)
      .filter(({ state }) => state === "running" || state === "queued");
    if (ahead.length === 0) return switchNow(work, runs.table.nextId() - 1, session);
    runs.enqueue({
      ...work,
      kind: SWITCH,
      title: session ? "/resume" : "/clear",
      patient: true,
      safe: true,
    });
    const words = wording[context.language];
    return {
      text: words.afterwards,
      buttons: [[{ label: words.stop, command: `/stop ${ahead[0]?.id}` }]],
    };
  }

  async function show(context: ChatContext): Promise<Reply> {
    const words = wording[context.language];
    const work = conversations.work(context.conversation, "");
    const current = sessions.current(work.lane, profiles.setup(work).name)?.id;
    const listed = (await listSessions(base, context)).slice(0, LISTED);
    if (listed.length === 0) return words.noSessions;
    const lines = listed.map(({ id, title, updatedAt, atDesk, elsewhere }) => {
      const marks = [
        formatTime(updatedAt, timezone),
        elsewhere && `📁 ${literal(elsewhere.name)}`,
        id === current && words.current,
        atDesk && words.atDesk,
      ];
      return `- \`${id.slice(0, 8)}\` ${literal(excerpt(title, 50))} (${marks.filter(Boolean).join(", ")})`;
    });
    const buttons = listed
      .filter(({ id }) => id !== current)
      .map(({ id, title }) => [
        { label: excerpt(title, 30) || id.slice(0, 8), command: `/resume ${id}` },
      ]);
    return { text: [words.sessions, ...lines].join("\n"), buttons };
  }

  async function resume(args: string, context: ChatContext): Promise<Reply> {
    if (!args) return show(context);
    const [session, another] = (await listSessions(base, context)).filter(({ id }) =>
      id.startsWith(args),
    );
    if (!session || another) return wording[context.language].noSuchSession;
    if (!session.elsewhere) return switchTo(session.id, context);
    const { directory } = session.elsewhere;
    const [project] =
      directory === base.home.workspace
        ? []
        : base.hooks.projectAt.failing(rethrow).collect(directory, context);
    const conversation = conversations.update(context.conversation.key, { project });
    const reply = await switchTo(session.id, { ...context, conversation });
    const where = `📁 ${literal(project?.name ?? session.elsewhere.name)} ${code(directory)}`;
    return typeof reply === "string" ? `${reply}\n\n${where}` : reply;
  }

  function compact(args: string, { conversation }: ChatContext): Reply {
    runs.enqueue({ ...conversations.work(conversation, `/compact ${args}`.trim()), patient: true });
    return undefined;
  }

  const clear = (_args: string, context: ChatContext): Promise<Reply> => switchTo("", context);
  actions.add(command("clear", { aliases: ["new", "reset"], timeless: true, first: true }, clear));
  actions.add(command("compact", { usage: "[WHAT TO KEEP]" }, compact));
  actions.add(command("sessions", { timeless: true }, (_args, context) => show(context)));
  actions.add(command("resume", { usage: "ID" }, resume));
  hooks.jobs.set(SWITCH, (run) => switchNow(run, run.id, run.prompt));
}
