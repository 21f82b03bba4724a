// A conversation is in one project at a time, and has a lane and a session in each.

import { z } from "zod";
import { type Base, type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import { type Address, chatOf, type Language, type Work } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import { type Conversation, type Project, projectOf } from "../../../core/ports/people.ts";
import { code, excerpt, literal, translated } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import type { Chat } from "../../chat/index.ts";
import type { Runs } from "../../runs/index.ts";
import { type ProjectList, SELF, usualName, WORKSPACE } from "./list.ts";
import { addMove, movedTo } from "./move.ts";
import { wording } from "./wording.ts";

const MOST_BUTTONS = 24;

/** Which project a conversation's turn has ended in. Unset for other work, such as a rule's. */
function projectNameOf(work: Work): string | undefined {
  return movedTo.of(work) ?? (work.lane === work.conversation ? WORKSPACE : projectOf(work));
}

function topicOf(at: Address): string | undefined {
  return at.thread && `${chatOf(at)}#${at.thread}`;
}

export function addProjectList(
  base: Base,
  { runs, chat, list }: { runs: Runs; chat: Chat; list: ProjectList },
  checkout: () => Promise<unknown>,
): void {
  const { kernel, actions, childEnvironment } = base;
  const { workspace } = base.home;
  const { conversations } = chat;
  const topics = kernel.records<string>("project-topics");
  const home: Project = { name: WORKSPACE, directory: workspace };

  function workIn(project: Project | undefined, { conversation }: ChatContext): Work {
    const there = { ...conversation, project: project === home ? undefined : project };
    return conversations.work(there, "");
  }

  /** Follows the topic's binding, and leaves a project that was removed. */
  function follow(context: ChatContext): void {
    const { conversation, at, language } = context;
    const topic = topicOf(at);
    const name = (topic && topics.get(topic)) ?? conversation.project?.name ?? WORKSPACE;
    const project = list.get(name);
    if (JSON.stringify(project) === JSON.stringify(conversation.project)) return;
    kernel.transaction(() => {
      context.conversation = conversations.update(conversation.key, { project });
      if (project || name === WORKSPACE) return;
      const text = wording[language].wasRemoved(literal(name));
      kernel.outbox.post({ to: at, message: { text }, silent: true });
    });
  }

  function overview(context: ChatContext): Reply {
    const words = wording[context.language];
    const current = context.conversation.project?.name ?? WORKSPACE;
    const projects = [home, ...list.all()];
    const isLost = (it: Project): boolean => it.name !== SELF && list.isMissing(it);
    const lines = projects.map((it) => {
      const name = it.name === current ? `**${literal(it.name)}** ✓` : literal(it.name);
      const isBusy = kernel.runs.countOpen(workIn(it, context).lane) > 0;
      const state = isLost(it) ? words.missing : isBusy && words.busy;
      const where = isPublic(context) ? "" : ` ${code(it.directory)}`;
      return `- ${name}${where}${state ? ` (${state})` : ""}`;
    });
    const buttons = projects
      .filter((it) => it.name !== current && !isLost(it))
      .slice(0, MOST_BUTTONS)
      .map(({ name }) => ({ label: name, command: `/project ${name}` }));
    return {
      text: `${lines.join("\n")}\n\n${words.howToAdd}`,
      buttons: inGroupsOf(3, buttons),
    };
  }

  /** The agents' instructions name the projects. */
  function add(project: Project, language: Language): Project {
    const isNew = !list.get(project.name);
    const added = list.add(project, language);
    if (isNew) runs.runner.renew();
    return added;
  }

  async function switchTo(
    project: Project,
    { key, at }: Conversation,
    language: Language,
  ): Promise<Conversation> {
    if (project.name === SELF) await checkout();
    if (list.isMissing(project)) throw new Error(wording[language].noDirectory(project.directory));
    const topic = topicOf(at);
    return kernel.transaction(() => {
      if (topic) topics.set(topic, project.name);
      return conversations.update(key, { project: project === home ? undefined : project });
    });
  }

  /** Says which conversation the next message goes on with. */
  function conversationIn(work: Work, language: Language): string {
    const session = runs.sessions.current(work.lane, runs.profiles.setup(work).name);
    if (!session || session.state === "new") return wording[language].newConversation;
    const last = kernel.runs.recent({ lane: work.lane }).find((it) => it.sessionId === session.id);
    return wording[language].ownConversation(
      last && literal(excerpt(last.title ?? last.prompt, 40)),
    );
  }

  async function enter(name: string, context: ChatContext): Promise<Reply> {
    const { conversation, language, at } = context;
    const words = wording[language];
    const project = /^(workspace|工作区)$/i.test(name) ? home : list.get(name);
    if (!project) throw new Error(words.unknown(name));
    await switchTo(project, conversation, language);
    const left = workIn(conversation.project, context).lane;
    const goesOn = left !== workIn(project, context).lane && kernel.runs.countOpen(left) > 0;
    const said = words[topicOf(at) ? "bound" : "switched"](
      literal(project.name),
      code(project.directory),
    );
    const talk = conversationIn(workIn(project, context), language);
    return [said, talk, goesOn && words.goesOn].filter(Boolean).join("\n\n");
  }

  function named(name: string | undefined, path: string): Project {
    const unquoted = path.replace(/^["'“‘](.*)["'”’]$/, "$1").trim();
    const directory = resolvePath(workspace, unquoted, childEnvironment.HOME);
    return { name: name || usualName(directory), directory };
  }

  async function command(args: string, context: ChatContext): Promise<Reply> {
    const { language } = context;
    const [, verb = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
    if (/^(remove|移除)$/i.test(verb) && rest) {
      return wording[language].removed(literal(list.remove(rest, language).name));
    }
    if (/^(add|添加)$/i.test(verb) && rest) {
      const [, name, path = rest] = /^([^\s/~"'“‘]+)\s+(.+)$/.exec(rest) ?? [];
      return enter(add(named(name, path), language).name, context);
    }
    return /^(add|remove|list|)$/i.test(verb) ? overview(context) : enter(args, context);
  }

  actions.add({
    name: "project",
    about: translated(wording, "about"),
    who: ["owner"],
    audience: "others",
    chat: {
      aliases: ["projects"],
      usage: "[NAME | add [NAME] DIRECTORY | remove NAME]",
      section: "work",
      first: true,
    },
    run: (args, caller) => command(args, inChat(caller)),
  });
  actions.add({
    name: "projects.list",
    who: ["owner", "owner's run"],
    run: () => list.all(),
    cli: {
      command: "projects list",
      about: "print each project's name and directory",
      print: (all) => all.map(({ name, directory }) => [name, directory]),
    },
  });
  actions.add({
    name: "projects.add",
    input: z.object({
      directory: z
        .string()
        .trim()
        .min(1, "Give the project's directory.")
        .describe("where the project is"),
      name: z.string().trim().optional().describe("in place of the directory's own name"),
    }),
    who: ["owner", "owner's run"],
    run: ({ name, directory }) => add(named(name, directory), "en"),
    cli: {
      command: "projects add",
      about: "give a directory a name",
      arguments: ["directory"],
      flags: ["name"],
      paths: ["directory"],
      print: ({ name }) => `Added ${name}. In a chat, /project ${name} switches to it.`,
    },
  });
  actions.add({
    name: "projects.remove",
    input: z.object({ name: z.string().trim().describe("the project's name") }),
    who: ["owner"],
    run: ({ name }) => list.remove(name, "en"),
    cli: {
      command: "projects remove",
      about: "take a project off the list, and leave its files",
      arguments: ["name"],
      print: ({ name }) => `Removed ${name}. Its files stay as they are.`,
    },
  });

  addMove(base, { runs, chat, list, home, switchTo });
  chat.hooks.arrive.add("projects", follow);
  chat.hooks.route.add("projects", (work, context) => {
    const answered = kernel.runs.get(context.quoted?.run ?? 0);
    if (!answered || answered.conversation !== work.conversation) return undefined;
    const name = projectNameOf(answered);
    const project = name === WORKSPACE ? home : name && list.get(name);
    if (!project) return undefined;
    const { lane, directory } = workIn(project, context);
    return { ...work, lane, directory };
  });
  runs.hooks.present.add("projects", (letter, run) => {
    const name = projectNameOf(run);
    const isPlain = name === WORKSPACE && !conversations.get(run.conversation ?? "")?.project;
    if (!name || isPlain) return undefined;
    const footer = [`📁 ${name}`, letter.message.footer].filter(Boolean).join(" ");
    return { ...letter, message: { ...letter.message, footer } };
  });
}
