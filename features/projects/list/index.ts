// A conversation is in one project at a time, and has a lane and a session in each.

import { basename } from "node:path";
import { type Address, chatOf, type Kernel, type Work } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import type { ChatContext, Feature, Reply } from "../../../core/ports/feature.ts";
import { type Conversations, type Project, projectOf } from "../../../core/ports/people.ts";
import { code, literal, translated } from "../../../core/ports/wording.ts";
import { type ProjectList, SELF, WORKSPACE } from "./book.ts";
import { wording } from "./wording.ts";

export { ProjectList } from "./book.ts";

export interface ProjectsNeeds {
  kernel: Pick<Kernel, "runs" | "records" | "outbox" | "transaction">;
  conversations: Conversations;
  book: ProjectList;
  workspace: string;
  /** Makes a typed path absolute. */
  locate(path: string): string;
  /** Makes the checkout of `self`, which an install from a package lacks until it is needed. */
  checkout(): Promise<unknown>;
}

const MOST_BUTTONS = 24;

/** Which project a conversation's turn is in. Unset for other work, such as a rule's. */
function projectNameOf(work: Work): string | undefined {
  return work.lane === work.conversation ? WORKSPACE : projectOf(work);
}

function topicOf(at: Address): string | undefined {
  return at.thread && `${chatOf(at)}#${at.thread}`;
}

export function createProjects(needs: ProjectsNeeds): Feature {
  const { kernel, conversations, book, workspace, locate, checkout } = needs;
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
    const project = book.get(name);
    if (JSON.stringify(project) === JSON.stringify(conversation.project)) return;
    kernel.transaction(() => {
      context.conversation = conversations.update(conversation.key, { project });
      if (project || name === WORKSPACE) return;
      const text = wording[language].wasRemoved(literal(name));
      kernel.outbox.post({ to: at, message: { text }, silent: true });
    });
  }

  function list(context: ChatContext): Reply {
    const words = wording[context.language];
    const current = context.conversation.project?.name ?? WORKSPACE;
    const projects = [home, ...book.all()];
    const isLost = (it: Project): boolean => it.name !== SELF && book.isMissing(it);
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
      buttons: buttons.flatMap((_, at) => (at % 3 ? [] : [buttons.slice(at, at + 3)])),
    };
  }

  async function enter(name: string, context: ChatContext): Promise<Reply> {
    const { conversation, language, at } = context;
    const words = wording[language];
    const project = /^(workspace|工作区)$/i.test(name) ? home : book.get(name);
    if (!project) throw new Error(words.unknown(name));
    if (project.name === SELF) await checkout();
    if (book.isMissing(project)) throw new Error(words.noDirectory(project.directory));
    const topic = topicOf(at);
    kernel.transaction(() => {
      conversations.update(conversation.key, { project: project === home ? undefined : project });
      if (topic) topics.set(topic, project.name);
    });
    const left = workIn(conversation.project, context).lane;
    const goesOn = left !== workIn(project, context).lane && kernel.runs.countOpen(left) > 0;
    const said = words[topic ? "bound" : "switched"](
      literal(project.name),
      code(project.directory),
    );
    return goesOn ? `${said}\n\n${words.goesOn}` : said;
  }

  function named(name: string | undefined, path: string): Project {
    const directory = locate(path.replace(/^["'“‘](.*)["'”’]$/, "$1"));
    const usual = basename(directory)
      .replace(/[^\p{L}\p{N}_-]+/gu, "-")
      .replace(/^[-_]+|-$/g, "");
    return { name: name || usual, directory };
  }

  async function command(args: string, context: ChatContext): Promise<Reply> {
    const { language } = context;
    const [, verb = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
    if (/^(remove|移除)$/i.test(verb) && rest) {
      return wording[language].removed(literal(book.remove(rest, language).name));
    }
    if (/^(add|添加)$/i.test(verb) && rest) {
      const [, name, path = rest] = /^([^\s/~"'“‘]+)\s+(.+)$/.exec(rest) ?? [];
      return enter(book.add(named(name, path), language).name, context);
    }
    return /^(add|remove|list|)$/i.test(verb) ? list(context) : enter(args, context);
  }

  function field(input: unknown, name: string): string {
    const value = (input as Record<string, unknown> | undefined)?.[name];
    return typeof value === "string" ? value.trim() : "";
  }

  return {
    name: "projects",
    commands: [
      {
        name: "project",
        audience: "others",
        aliases: ["projects"],
        usage: "[NAME | add [NAME] DIRECTORY | remove NAME]",
        about: translated(wording, "about"),
        run: command,
      },
    ],
    requests: {
      "projects.list": { runs: "owner", handle: () => book.all() },
      "projects.add": {
        runs: "owner",
        handle(input): Project {
          if (!field(input, "directory")) throw new Error("Give the project's directory.");
          return book.add(named(field(input, "name"), field(input, "directory")), "en");
        },
      },
      "projects.remove": { handle: (input) => book.remove(field(input, "name"), "en") },
    },

    arrive: follow,
    route(work, context) {
      const answered = kernel.runs.get(context.quoted?.run ?? 0);
      if (!answered || answered.conversation !== work.conversation) return undefined;
      const name = projectNameOf(answered);
      const project = name === WORKSPACE ? home : name && book.get(name);
      if (!project) return undefined;
      const { lane, directory } = workIn(project, context);
      return { ...work, lane, directory };
    },
    present(run, letter) {
      const name = projectNameOf(run);
      const isPlain = name === WORKSPACE && !conversations.get(run.conversation ?? "")?.project;
      if (!name || isPlain) return undefined;
      const footer = [`📁 ${name}`, letter.message.footer].filter(Boolean).join(" ");
      return { ...letter, message: { ...letter.message, footer } };
    },
  };
}
