// The agent moves a conversation to a project. Each project keeps its own session, so the last turns
// go along as a hand-over, and the order goes on there in a child of the turn, with no more rights.

import { basename, dirname } from "node:path";
import { z } from "zod";
import { type Base, mark } from "../../../core/domain/index.ts";
import { type Language, MAX_HOPS, type Run, type Work } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import { asContext } from "../../../core/ports/context.ts";
import { type Conversation, type Project, projectOf } from "../../../core/ports/people.ts";
import { code, excerpt, fill, translated } from "../../../core/ports/wording.ts";
import { expandHome, isInside, realPath, resolvePath } from "../../../core/system/paths.ts";
import type { Chat } from "../../chat/index.ts";
import { handoverOf, quote, type Runs, takesContext } from "../../runs/index.ts";
import { type ProjectList, SELF, WORKSPACE } from "./list.ts";
import goOnPrompt from "./prompts/go-on.md?raw";
import goesOnPrompt from "./prompts/goes-on.md?raw";
import movedPrompt from "./prompts/moved.md?raw";
import orderPrompt from "./prompts/order.md?raw";
import projectsPrompt from "./prompts/projects.md?raw";
import tooWidePrompt from "./prompts/too-wide.md?raw";
import { wording } from "./wording.ts";

export interface Switching {
  runs: Runs;
  chat: Chat;
  list: ProjectList;
  home: Project;
  switchTo(project: Project, from: Conversation, language: Language): Promise<Conversation>;
}

const TOOL = "project";
const MOST_NAMED = 30;
const LONGEST_REMARK = 1500;
/** The project that the turn has moved its conversation to. */
export const movedTo = mark<string>("movedTo");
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

export function addMove(base: Base, { runs, chat, list, home, switchTo }: Switching): void {
  const { kernel, actions } = base;
  const { conversations, posts } = chat;
  const user = expandHome("~", base.childEnvironment.HOME);
  /** By lane: the turn whose talk its next turn is handed. */
  const arrivals = kernel.records<number>("project-arrivals");
  /** By run: the folder that its last call asked about, which a link may since have left. */
  const askedAbout = new Map<number, string | undefined>();
  const all = (): Project[] => [home, ...list.all()];

  const folderOf = (use: string, { directory = home.directory }: Work): string =>
    realPath(resolvePath(directory, use, user));

  function known(use: string, work: Work): Project | undefined {
    return (
      all().find(({ name }) => name.toLowerCase() === use.toLowerCase()) ??
      all().find(({ directory }) => realPath(directory) === folderOf(use, work))
    );
  }

  /** Why the agent cannot add the folder. A project is written unasked, and copied for `/undo`. */
  function obstacleTo(directory: string): string | undefined {
    if (list.isMissing({ name: "", directory })) {
      const names = all().map(({ name }) => name);
      return `There is no such project, and no folder ${directory}. The projects: ${names.join(", ")}. To add one, give its whole path, or one that begins with ~/. Make a new one's folder first.`;
    }
    const holdsSettings =
      (basename(directory).startsWith(".") && dirname(directory) === realPath(user)) ||
      [user, base.home.state].some((it) => isInside(directory, it)) ||
      [base.home.state, base.home.releases].some((it) => isInside(it, directory));
    return holdsSettings ? fill(tooWidePrompt, { directory }) : undefined;
  }

  function add(directory: string, run: Run): Project {
    const obstacle = obstacleTo(directory);
    if (obstacle) throw new Error(obstacle);
    // A shell line, or an agent that announces no calls, has not passed the guard below.
    const call = kernel.runs.callsOf(run.id).findLast(({ tool }) => tool === TOOL);
    const isAllowed = call?.state === "started" && askedAbout.get(run.id) === directory;
    if (run.permissions !== "full" && !isAllowed)
      throw new Error(`Ask the person to send: /project add ${directory}`);
    const project = list.at(directory, "en");
    // The agents' instructions name the projects.
    runs.runner.renew();
    return project;
  }

  /** The turn that the person began, and those that went on with it up to this one. */
  function wayTo(run: Run): [Run, ...Run[]] {
    const from = kernel.runs.get(movedFrom.of(run) ?? 0);
    return from ? [...wayTo(from), run] : [run];
  }

  const turnsBefore = (run: Run): Run[] =>
    runs.sessions.unseen({ ...run, session: undefined }, undefined);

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
      if (run.hops >= MAX_HOPS && !only)
        throw new Error("This order has moved too often. Tell the person what is left to do.");
      const project = known(use, run) ?? add(folderOf(use, run), run);
      const { name, directory } = project;
      const moved = await switchTo(project, conversation, "en");
      const isThere = realPath(directory) === realPath(run.directory ?? home.directory);
      kernel.transaction(() => {
        const { lane } = conversations.work(moved, "");
        const now = kernel.runs.table.require(run.id);
        const way = wayTo(now);
        if (lane !== run.lane) {
          arrivals.set(lane, run.id);
          posts.tellAgain([...turnsBefore(way[0]), ...way], lane);
        }
        const labels = goesOnIn.set(only || isThere ? undefined : name, now);
        kernel.runs.amend(run.id, { labels: movedTo.set(name, { labels }) });
      });
      if (isThere) return `You are in ${name} already. Go on.`;
      return fill(movedPrompt, { name, directory, next: only ? "" : goesOnPrompt.trim() });
    },
  });

  runs.hooks.guard.add("projects", (run, call) => {
    if (call.kind !== "spotter" || call.tool !== TOOL || run.permissions === "full") return;
    const use = input.safeParse(call.input).data?.use;
    const folder = use && isOwnersTurn(run) && !known(use, run) ? folderOf(use, run) : undefined;
    const asked = folder && !obstacleTo(folder) ? folder : undefined;
    askedAbout.set(run.id, asked);
    if (!asked) return;
    const words = wording[run.language ?? "en"];
    return { decision: "ask", heading: words.mayAdd(code(asked)), reason: words.onceAdded };
  });

  runs.hooks.instructions.add("projects", (work) => {
    if (!isOwnersTurn(work)) return undefined;
    // A reply to a report, or to the desk, is in the conversation's lane but in another folder.
    const current = projectOf(work) ?? WORKSPACE;
    const isAside = work.session !== undefined && work.directory !== undefined;
    const here = isAside ? (known(".", work)?.name ?? folderOf(".", work)) : current;
    const others = all()
      .filter(({ name }) => name !== here && name !== SELF)
      .slice(0, MOST_NAMED)
      .map(({ name, directory }) => (isPublic(work) ? name : `${name} (${directory})`));
    return fill(projectsPrompt, { current: here, others: others.join(", ") || "none yet" });
  });

  runs.hooks.prepare.add("projects", async (run) => {
    const from = kernel.runs.get(movedFrom.of(run) ?? arrivals.get(run.lane) ?? 0);
    if (!from || run.session || !(await takesContext(runs.hooks, run))) return undefined;
    const way = wayTo(from);
    const earlier = turnsBefore(way[0]);
    // A hand-over says that its turns are dealt with, which the order that goes on here is not.
    if (!movedFrom.of(run)) return { note: handoverOf([...earlier, ...way]) };
    const orders = [way[0], ...way.flatMap((it) => kernel.runs.joinedTo(it))];
    const order = fill(orderPrompt, {
      order: orders.map(({ prompt }) => quote(prompt)).join("\n\n"),
      said: way.map(({ answer = "" }) => quote(excerpt(answer, LONGEST_REMARK))).join("\n\n"),
    });
    return { note: [handoverOf(earlier), asContext(order)].filter(Boolean).join("\n\n") };
  });

  runs.hooks.ended.add("projects", (run) => {
    askedAbout.delete(run.id);
    if (run.state !== "done") return;
    if (run.attempts > 0 && !run.session && isOwnersTurn(run)) {
      const from = kernel.runs.get(arrivals.get(run.lane) ?? 0);
      if (from && (run.startedAt ?? 0) >= (from.startedAt ?? 0)) arrivals.delete(run.lane);
    }
    const project = all().find(({ name }) => name === goesOnIn.of(run));
    const conversation = conversations.get(run.conversation ?? "");
    if (!project || !conversation) return;
    const there = { ...conversation, project: project === home ? undefined : project };
    const { to, replyTo, images, mode, title = excerpt(run.prompt, 200) } = run;
    const labels = movedTo.set(undefined, { labels: goesOnIn.set(undefined, run) });
    const work = {
      ...conversations.work(there, fill(goOnPrompt, { ...project })),
      ...{ to, replyTo, images, mode, title, patient: true },
      labels: movedFrom.set(run.id, { labels }),
    };
    kernel.runs.enqueue({ ...posts.limited(work), parent: run.id });
  });

  runs.hooks.cleared.add("projects", ({ lane }) => arrivals.delete(lane));
}
