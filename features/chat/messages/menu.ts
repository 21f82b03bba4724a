// The chat's actions, as /help and as the services' menus.
import { inChat, mayCall, nameOn, type Offered } from "../../../core/domain/index.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import type { Pairing } from "../people/pairing.ts";
import type { Dispatch } from "./dispatch.ts";
import { about, wording } from "./wording.ts";

const SECTIONS = ["talk", "choices", "day", "work", "upkeep"] as const;
const MENU_DELAY = 250;

export function inSection(actions: Offered<"chat">[], section: string): Offered<"chat">[] {
  const own = actions.filter(({ chat }) => (chat.section ?? "upkeep") === section);
  return own.sort((one, other) => Number(!one.chat.first) - Number(!other.chat.first));
}

export function addHelp({ actions, channels }: ChatBase, pairing: Pairing): void {
  actions.add({
    name: "help",
    about: about("help"),
    who: ["owner", "member"],
    audience: "others",
    chat: { aliases: ["start"], usage: "[all]", timeless: true },
    run(args, caller): string {
      const { person, language, at } = inChat(caller);
      pairing.greet(person.account);
      const words = wording[language];
      const line = (action: Offered<"chat">): string => {
        const { aliases = [], usage } = action.chat;
        const names = [nameOn("chat", action), ...aliases].map((it) => `/${it}`).join(", ");
        const typed = [names, usage].filter(Boolean).join(" ");
        return `- ${literal(typed)}: ${literal(action.about?.[language] ?? "")}`;
      };
      const note = channels.get(at.channel)?.commandNote?.[language] ?? [];
      const theirs = actions.on("chat").filter((action) => mayCall(action, caller));
      if (!/^(all|全部|所有)/i.test(args.trim())) {
        const common = SECTIONS.flatMap((section) => inSection(theirs, section))
          .filter(({ chat }) => chat.first)
          .map((it) => `- /${nameOn("chat", it)}: ${literal(it.about?.[language] ?? "")}`);
        return [words.justSayIt, common.join("\n"), words.helpAll, note].flat().join("\n\n");
      }
      const sections = SECTIONS.flatMap((section) => {
        const lines = inSection(theirs, section).map(line);
        return lines.length > 0 ? [`**${words.sections[section]}**`, ...lines].join("\n") : [];
      });
      return [...sections, words.helpEnd, note].flat().join("\n\n");
    },
  });
}

/**
 * Gives the function that brings the menus up to date, and calls no service if they are. It reads
 * every skill, so no answer waits for it, and turns that end together share one reading.
 */
export function menuPublisher(base: ChatBase, dispatch: Dispatch): () => void {
  const { actions, channels, people, runs, log } = base;
  let published = "";
  let _due: NodeJS.Timeout | undefined;

  async function publish(): Promise<void> {
    _due = undefined;
    const withMenu = channels.lines().filter(({ channel }) => channel.setMenu);
    if (withMenu.length === 0) return;
    const language = people.ownerLanguage();
    const own = SECTIONS.flatMap((section) => inSection(actions.on("chat"), section)).map(
      (action) => ({ name: nameOn("chat", action), description: action.about?.[language] ?? "" }),
    );
    const skills = (await runs.hooks.skills.gather()).flat();
    const entries = [...own, ...skills.filter(({ name }) => !dispatch.find(`/${name}`))];
    if (JSON.stringify(entries) === published) return;
    published = JSON.stringify(entries);
    await Promise.all(withMenu.map(({ channel }) => channel.setMenu?.(entries)));
  }

  return () => {
    _due ??= setTimeout(() => {
      publish().catch((error) => log.warn("The command menu was not set", { error }));
    }, MENU_DELAY).unref();
  };
}
