// The table of commands, as /help and as the services' menus.
import type { MenuEntry } from "../../../core/ports/channel.ts";
import type { ChatCommand } from "../../../core/ports/feature.ts";
import type { People } from "../../../core/ports/people.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { Channels } from "../channels/index.ts";
import type { Dispatch } from "./dispatch.ts";
import { about, type Words, wording } from "./wording.ts";

export interface MenuNeeds {
  skills(): Promise<MenuEntry[]>;
  channels: Channels;
  roster: People;
  dispatch: Dispatch;
  greet(account: string): void;
}

/** What is used most comes first. A command that is not named here comes last, under "upkeep". */
const SECTIONS = {
  talk: "status stop queue clear retry approve deny compact sessions resume why usage",
  choices: "model agent mode permissions voice language",
  day: "today inbox todo memory remember forget quiet",
  work: "project diff undo redo services tasks deliver rules cron recipes",
  upkeep:
    "skills workshop evolve changes workspace restart rollback update people link resend help",
} satisfies Record<keyof Words["sections"], string>;

function inSections(commands: ChatCommand[]): [keyof typeof SECTIONS, ChatCommand[]][] {
  const order = Object.values(SECTIONS).join(" ").split(" ");
  const others = commands.filter(({ name }) => !order.includes(name));
  return Object.entries(SECTIONS).map(([section, names]) => {
    const named = names.split(" ").flatMap((name) => commands.filter((it) => it.name === name));
    return [section as keyof typeof SECTIONS, section === "upkeep" ? [...named, ...others] : named];
  });
}

export function helpCommand({ dispatch, greet }: MenuNeeds): ChatCommand {
  return {
    name: "help",
    audience: "others",
    about: about("help"),
    members: true,
    run(_args, { person, language }): string {
      greet(person.account);
      const words = wording[language];
      const line = ({ name, aliases = [], usage, about }: ChatCommand): string => {
        const names = [name, ...aliases].map((it) => `/${it}`).join(", ");
        return `- ${literal([names, usage].filter(Boolean).join(" "))}: ${literal(about[language])}`;
      };
      const theirs = dispatch.all().filter(({ members }) => members || person.role === "owner");
      const sections = inSections(theirs)
        .filter(([, commands]) => commands.length > 0)
        .map(([name, commands]) =>
          [`**${words.sections[name]}**`, ...commands.map(line)].join("\n"),
        );
      return [...sections, words.helpEnd].join("\n\n");
    },
  };
}

/** Gives the function that brings the menus up to date, and calls no service if they are. */
export function menuPublisher({
  skills,
  channels,
  roster,
  dispatch,
}: MenuNeeds): () => Promise<void> {
  let published = "";
  return async () => {
    const withMenu = channels.lines().filter(({ channel }) => channel.setMenu);
    if (withMenu.length === 0) return;
    const language = roster.ownerLanguage();
    const own = inSections(dispatch.all())
      .flatMap(([, commands]) => commands)
      .map(({ name, about }) => ({ name, description: about[language] }));
    const further = await skills();
    const entries = [...own, ...further.filter(({ name }) => !dispatch.find(`/${name}`))];
    if (JSON.stringify(entries) === published) return;
    published = JSON.stringify(entries);
    await Promise.all(withMenu.map(({ channel }) => channel.setMenu?.(entries)));
  };
}
