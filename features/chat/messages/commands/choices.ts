// What an owner chooses for a conversation: the model, its effort, and what may run unasked.

import type { ChatContext, Reply } from "../../../../core/domain/index.ts";
import type { Conversation } from "../../../../core/ports/people.ts";
import { code, literal } from "../../../../core/ports/wording.ts";
import type { Setup } from "../../../runs/index.ts";
import type { ChatBase } from "../../base.ts";
import { type Words, wording } from "../wording.ts";
import { command } from "./define.ts";

const MODES = ["plan", "ask", "edits", "auto", "full"] as const;
const EFFORTS = ["low", "medium", "high", "xhigh", "max", "default"];
const CLAUDE_MODELS = ["opus", "sonnet", "haiku", "default"];
const MODEL_NAME = /^\w[\w.:/@[\]-]{0,200}$/;

export function addChoiceCommands({ actions, conversations, runs }: ChatBase): void {
  const { profiles, always } = runs;
  const choices = (
    command: string,
    names: readonly string[],
  ): { label: string; command: string }[][] => {
    const all = names.map((name) => ({ label: name, command: `/${command} ${name}` }));
    return all.length > 4 ? [all.slice(0, 3), all.slice(3)] : [all];
  };
  const setupOf = (conversation: Conversation): Setup =>
    profiles.setup(conversations.work(conversation, ""));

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

  function effort(args: string, { conversation, language }: ChatContext): Reply {
    const words = wording[language];
    const chosen = args.toLowerCase() === "auto" ? "default" : args.toLowerCase();
    if (setupOf(conversation).profile.agent !== "claude") return words.notOffered(code("/effort"));
    const buttons = choices("effort", EFFORTS);
    if (args && !EFFORTS.includes(chosen)) return { text: words.badEffort, buttons };
    const patch = args ? { effort: chosen === "default" ? undefined : chosen } : {};
    const level = conversations.update(conversation.key, patch).effort;
    return { text: words.effort(level && code(level)), buttons: args ? undefined : buttons };
  }

  function describeMode(conversation: Conversation, words: Words): string {
    const { permissions, mode } = setupOf(conversation);
    return words.mode(code(mode ?? permissions), words.modes[mode ?? permissions]);
  }

  function mode(args: string, { conversation, language }: ChatContext): Reply {
    const words = wording[language];
    if (!args) return { text: describeMode(conversation, words), buttons: choices("mode", MODES) };
    const name = MODES.find((it) => it === args.toLowerCase());
    if (!name) return words.badMode;
    const patch =
      name === "plan" || name === "auto"
        ? { permissions: "ask" as const, mode: name }
        : { permissions: name, mode: undefined };
    if (setupOf({ ...conversation, ...patch }).mode !== patch.mode)
      return words.notOffered(code(name));
    return describeMode(conversations.update(conversation.key, patch), words);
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
    command("effort", { section, usage: "[LEVEL | default]" }, effort),
    command("mode", { section, usage: "[plan | ask | edits | auto | full]" }, mode),
    {
      ...command("permissions", { section, usage: "[revoke ID]" }, permissions),
      audience: undefined,
    },
  ]) {
    actions.add({ ...action, who: ["owner"] });
  }
}
