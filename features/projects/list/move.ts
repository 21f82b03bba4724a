// The agent moves a conversation to a project. Each project keeps its own session, so the last turns
// go along as a hand-over, and the order goes on there in a child of the turn, with no more rights.

import { z } from "zod";
import { type Base, mark } from "../../../core/domain/index.ts";
import type { Language, Run, Work } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import { asContext } from "../../../core/ports/context.ts";
import { type Conversation, type Project, projectOf } from "../../../core/ports/people.ts";
import { code, excerpt, fill, translated } from "../../../core/ports/wording.ts";
import { realPath } from "../../../core/system/paths.ts";
import type { Chat } from "../../chat/index.ts";
import { handoverOf, quote, type Runs, takesContext } from "../../runs/index.ts";
import { type ProjectList, SELF, WORKSPACE } from "./list.ts";
import goOnPrompt from "./prompts/go-on.md?raw";
import movedPrompt from "./prompts/moved.md?raw";
import orderPrompt from "./prompts/order.md?raw";
import projectsPrompt from "./prompts/projects.md?raw";
import { wording } from "./wording.ts";

export interface Switching {
  runs: Runs;
  chat: Chat;
  list: ProjectList;
  home: Project;
  /** The project that a directory would become. */
  named(name: string | undefined, path: string): Project;
  add(project: Project, language: Language): Project;
  switchTo(project: Project, from: Conversation, language: Language): Promise<Conversation>;
}

const TOOL = "project";
const MOST_NAMED = 30;
const LONGEST_REMARK = 1500;
/** The project in which the turn's order goes on, once it has ended. */
const goesOnIn = mark<string>("goesOnIn");
/** The turn whose order this run goes on with. */
const movedFrom = mark<number>("movedFrom");

const input = z.object({
  use: z.string().trim().min(1),
  only: z.boolean().optional().describe("If they asked only to switch."),
});

function isOwnersTurn({ kind, trust, priority, conversation }: Work): boolean {
  return kind === "agent" && trust === "owner" && priority === "person" && Boolean(conversation);
}

export function addMove({ kernel, actions }: Base, switching: Switching): void {
  const { runs, chat, list, home, named, switchTo } = switching;
  const { conversations } = chat;
  /** By lane: the turn whose talk its next turn is handed. */
  const arrivals = kernel.records<number>("project-arrivals");
  const all = (): Project[] => [home, ...list.all()];

  function known(use: string): Project | undefined {
    const directory = realPath(named(undefined, use).directory);
    return (
      all().find(({ name }) => name.toLowerCase() === use.toLowerCase()) ??
      all().find((it) => realPath(it.directory) === directory)
    );
  }

  /** Two folders may well have one name. */
  function fresh(use: string): Project {
    const { name, directory } = named(undefined, use);
    let free = name;
    for (let count = 2; all().some((it) => it.name.toLowerCase() === free.toLowerCase()); count++)
      free = `${name}-${count}`;
    return { name: free, directory };
  }

  function add(use: string, run: Run): Project {
    const project = fresh(use);
    if (list.isMissing(project)) {
      const names = all().map(({ name }) => name);
      throw new Error(
        `"${use}" is no project and no folder. The projects: ${names.join(", ")}. To add one, give its whole path, or one that begins with ~/.`,
      );
    }
    // A shell line, or an agent that announces no calls, has not passed the guard below.
    const call = kernel.runs.callsOf(run.id).findLast(({ tool }) => tool === TOOL);
    if (run.permissions !== "full" && call?.state !== "started")
      throw new Error(`Ask the person to send: /project add ${project.directory}`);
    return switching.add(project, "en");
  }

  actions.add({
    name: TOOL,
    input,
    who: ["owner's run"],
    audience: "others",
    tool: {
      description: "Move to a project, by name or path, and go on there. A new path is added.",
      doing: translated(wording, "moving"),
    },
    async run({ use, only }, { run }): Promise<string> {
      const conversation = conversations.get(run?.conversation ?? "");
      if (!run || !conversation || !isOwnersTurn(run))
        throw new Error("Only a turn in an owner's own chat can move to a project.");
      const project = known(use) ?? add(use, run);
      const { name, directory } = project;
      const moved = await switchTo(project, conversation, "en");
      const isThere = realPath(directory) === realPath(run.directory ?? home.directory);
      kernel.transaction(() => {
        const { lane } = conversations.work(moved, "");
        if (lane !== run.lane) arrivals.set(lane, run.id);
        const labels = goesOnIn.set(only || isThere ? undefined : name, kernel.runs.get(run.id));
        kernel.runs.amend(run.id, { labels });
      });
      if (isThere) return `You are in ${name} already. Go on.`;
      const next = only ? "" : "Spotter then has you go on there with what they asked for.";
      return fill(movedPrompt, { name, directory, next });
    },
  });

  runs.hooks.guard.add("projects", (run, call) => {
    if (call.kind !== "spotter" || call.tool !== TOOL || run.permissions === "full") return;
    const use = input.safeParse(call.input).data?.use;
    const project = use && isOwnersTurn(run) && !known(use) ? fresh(use) : undefined;
    if (!project || list.isMissing(project)) return;
    const reason = wording[run.language ?? "en"].mayAdd(code(project.directory));
    return { decision: "ask", reason };
  });

  runs.hooks.instructions.add("projects", (work) => {
    if (!isOwnersTurn(work)) return undefined;
    const current = projectOf(work) ?? WORKSPACE;
    const others = all()
      .filter(({ name }) => name !== current && name !== SELF)
      .slice(0, MOST_NAMED)
      .map(({ name, directory }) => (isPublic(work) ? name : `${name} (${directory})`));
    return fill(projectsPrompt, { current, others: others.join(", ") || "none yet" });
  });

  runs.hooks.prepare.add("projects", async (run) => {
    const from = kernel.runs.get(movedFrom.of(run) ?? arrivals.get(run.lane) ?? 0);
    if (!from || run.session || !(await takesContext(runs.hooks, run))) return undefined;
    const earlier = runs.sessions.unseen({ ...from, session: undefined }, undefined);
    // A hand-over says that its turns are dealt with, which the order that goes on here is not.
    if (!movedFrom.of(run)) return { note: handoverOf([...earlier, from]) };
    const orders = [from, ...kernel.runs.joinedTo(from)].map(({ prompt }) => quote(prompt));
    const said = quote(excerpt(from.answer ?? "", LONGEST_REMARK));
    const order = asContext(fill(orderPrompt, { order: orders.join("\n\n"), said }));
    return { note: [handoverOf(earlier), order].filter(Boolean).join("\n\n") };
  });

  runs.hooks.ended.add("projects", (run) => {
    if (run.state !== "done") return;
    if (run.attempts > 0 && !run.session && isOwnersTurn(run)) {
      const from = kernel.runs.get(arrivals.get(run.lane) ?? 0);
      if (from && (run.startedAt ?? 0) >= (from.startedAt ?? 0)) arrivals.delete(run.lane);
    }
    const project = all().find(({ name }) => name === goesOnIn.of(run));
    const conversation = conversations.get(run.conversation ?? "");
    if (!project || !conversation) return;
    const there = { ...conversation, project: project === home ? undefined : project };
    const { to, replyTo, images, title = excerpt(run.prompt, 200) } = run;
    kernel.runs.enqueue({
      ...conversations.work(there, fill(goOnPrompt, { ...project })),
      ...{ to, replyTo, images, title, parent: run.id, patient: true },
      labels: movedFrom.set(run.id, { labels: goesOnIn.set(undefined, run) }),
    });
  });

  runs.hooks.cleared.add("projects", ({ lane }) => arrivals.delete(lane));
}
