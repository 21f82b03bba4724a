// What an owner chooses for a conversation: the model, and what may run unasked.

import type { ChatContext, Reply } from "../../../../core/domain/index.ts";
import type { Permissions } from "../../../../core/kernel/index.ts";
import type { Conversation } from "../../../../core/ports/people.ts";
import { code, literal } from "../../../../core/ports/wording.ts";
import type { ChatBase } from "../../base.ts";
import { type Words, wording } from "../wording.ts";
import { command } from "./define.ts";

const MODES: Permissions[] = ["ask", "edits", "full"];
const CLAUDE_MODELS = ["opus", "sonnet", "haiku", "default"];
const MODEL_NAME = /^\w[\w.:/@[\]-]{0,200}$/;

export function addChoiceCommands({ actions, conversations, runs }: ChatBase): void {
  const { profiles, always } = runs;
  const choices = (command: string, names: string[]): { label: string; command: string }[][] => [
    names.map((name) => ({ label: name, command: `/${command} ${name}` })),
  ];

  function model(args: string, { conversation, language }: ChatContext): Reply {
    const words = wording[language];
    if (args && !MODEL_NAME.test(args)) return words.badModel;
    const chosen = CLAUDE_MODELS.find((it) => it === args.toLowerCase()) ?? args;
    const patch = args ? { model: chosen === "default" ? undefined : chosen } : {};
    const work = conversations.work(conversations.update(conversation.key, patch), "");
    const setup = profiles.setup(work);
    const name = profiles.model(work, setup);
    const isOffered = !args && setup.profile.agent === "claude";
    return {
      text: words.model(name ? code(name) : words.agentsChoice),
      buttons: isOffered ? choices("model", CLAUDE_MODELS) : undefined,
    };
  }

  function describeMode(conversation: Conversation, words: Words): string {
    const { permissions } = profiles.setup(conversations.work(conversation, ""));
    return words.mode(code(permissions), words.modes[permissions]);
  }

  function mode(args: string, { conversation, language }: ChatContext): Reply {
    const words = wording[language];
    if (!args) return { text: describeMode(conversation, words), buttons: choices("mode", MODES) };
    const permissions = MODES.find((it) => it === args.toLowerCase());
    if (!permissions) return words.badMode;
    return describeMode(conversations.update(conversation.key, { permissions }), words);
  }

  function permissions(args: string, context: ChatContext): Reply {
    const words = wording[context.language];
    const [, id] = /^revoke\s+(\S+)$/.exec(args) ?? [];
    if (id) {
      const revoked = always.revoke(id);
      return revoked ? words.revoked(code(revoked.covers)) : words.noSuchStanding;
    }
    if (args) return mode(args, context);
    const standing = always.all();
    const lines = standing.map(([, { covers, directory, holder }], index) => {
      const scope = [code(directory), holder !== "owner" && literal(holder)].filter(Boolean);
      return `- ${index + 1}: ${code(covers)} (${scope.join(", ")})`;
    });
    const list = lines.length > 0 ? [words.standing, ...lines].join("\n") : words.noStanding;
    return {
      text: `${describeMode(context.conversation, words)}\n\n${list}`,
      buttons: standing.map(([key], index) => [
        { label: `${words.revoke} ${index + 1}`, command: `/permissions revoke ${key}` },
      ]),
    };
  }

  const section = "choices";
  for (const action of [
    command("model", { section, usage: "[NAME | default]" }, model),
    command("mode", { section, usage: "[ask | edits | full]" }, mode),
    {
      ...command("permissions", { section, usage: "[revoke ID]" }, permissions),
      audience: undefined,
    },
  ]) {
    actions.add({ ...action, who: ["owner"] });
  }
}
