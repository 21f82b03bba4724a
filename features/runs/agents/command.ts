// Which agent or profile a conversation talks to.
import { type Base, type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import type { Conversations } from "../../../core/ports/people.ts";
import { code, excerpt, literal, translated } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { about, type Choosable, choices, healthOf } from "./choices.ts";
import { wording } from "./wording.ts";

const IN_A_ROW = 3;

export function addAgentCommand(
  { actions }: Base,
  choosable: () => Choosable,
  conversations: () => Conversations,
): void {
  function menu({ conversation, language }: ChatContext, heading?: string): Reply {
    const words = wording[language];
    const current = conversation.profile ?? choosable().usual;
    const all = [...choices(choosable())];
    const lines = all.map(([name, profile]) => {
      const title = name === current ? `**${literal(name)}** ✓` : literal(name);
      return `- ${[title, literal(about(name, profile))].filter(Boolean).join(" · ")}`;
    });
    const others = all.map(([name]) => name).filter((name) => name !== current);
    const buttons = inGroupsOf(
      IN_A_ROW,
      others.map((name) => ({ label: name, command: `/agent ${name}` })),
    );
    return { text: [heading ?? words.current(literal(current)), ...lines].join("\n"), buttons };
  }

  async function choose(wanted: string, context: ChatContext): Promise<Reply> {
    const { conversation, language } = context;
    const words = wording[language];
    const { usual } = choosable();
    const all = choices(choosable());
    const alike = [...all.keys()].find((it) => it.toLowerCase() === wanted.toLowerCase());
    const name = all.has(wanted) ? wanted : (alike ?? (/^default$/i.test(wanted) ? usual : ""));
    const profile = all.get(name);
    if (!profile) return menu(context, words.unknown(code(excerpt(wanted))));
    if (name === (conversation.profile ?? usual)) return words.current(literal(name));

    // The way back to the default is always open.
    const health = name === usual ? undefined : await healthOf(choosable(), profile, language);
    if (health && !health.ready) {
      const fix = health.fix ? `\n${words.fix(code(health.fix))}` : "";
      return `${words.notReady(literal(name))} ${literal(health.detail)}${fix}`;
    }
    // One agent's model means nothing to another.
    const patch = { profile: name === usual ? undefined : name, model: undefined };
    conversations().update(conversation.key, patch);
    return words.switched(literal(name));
  }

  actions.add({
    name: "agent",
    about: translated(wording, "about"),
    who: ["owner"],
    audience: "others",
    chat: { aliases: ["agents"], usage: "[NAME]", section: "choices" },
    run: (args, caller) =>
      args.trim() ? choose(args.trim(), inChat(caller)) : menu(inChat(caller)),
  });
}
