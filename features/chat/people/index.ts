// People: who they are, how they come in, and their conversations.
import { once } from "node:events";
import type { Kernel, Language, Permissions } from "../../../core/kernel/index.ts";
import type { ChatCommand, Feature, Reply } from "../../../core/ports/feature.ts";
import { code, literal, translated } from "../../../core/ports/wording.ts";
import { ADMISSION, Pairing } from "./pairing.ts";
import type { StoredPeople } from "./people.ts";
import { wording } from "./wording.ts";

export { CONVERSATIONS, StoredConversations } from "./conversations.ts";
export { ADMISSION, type Pairing } from "./pairing.ts";
export { accountOf, PEOPLE, StoredPeople } from "./people.ts";

export interface PeopleNeeds {
  kernel: Kernel;
  roster: StoredPeople;
  workspace: string;
  permissions: Permissions;
  stop(run: number): Promise<void>;
}

export interface PeopleParts {
  feature: Feature;
  door: Pairing;
  /** Welcomes an account that has not been welcomed yet. */
  greet(account: string): void;
}

const PROBE = "tap-probe";
const LANGUAGES = new Map<string, Language>([
  ["en", "en"],
  ["english", "en"],
  ["zh", "zh"],
  ["chinese", "zh"],
  ["中文", "zh"],
]);

export function createPeople(needs: PeopleNeeds): PeopleParts {
  const { kernel, roster, workspace, permissions } = needs;

  function welcome(account: string): void {
    const { role = "guest", language = "en" } = roster.get(account) ?? {};
    const words = wording[language];
    const text = {
      owner: words.welcome(code(workspace), code(permissions), words.permissions[permissions]),
      member: words.welcomeMember,
      guest: words.welcomeGuest,
    }[role];
    roster.update(account, { welcomed: true });
    kernel.outbox.post({ to: roster.chatOf(account), message: { text } });
  }
  const greet = (account: string): void =>
    void (roster.known(account).welcomed || welcome(account));
  const door = new Pairing({ kernel, roster, welcome });
  const taps = new EventTarget();

  const people: ChatCommand = {
    name: "people",
    usage: "[remove ACCOUNT]",
    about: translated(wording, "aboutPeople"),
    async run(args, { person, language }): Promise<Reply> {
      const words = wording[language];
      const accounts = roster.accounts();
      const nameOf = (account: string): string => roster.known(account).name ?? account;
      const [, target] = /^remove\s+(\S+)$/.exec(args) ?? [];
      if (target) {
        if (target === person.account) return words.yourself;
        if (roster.isListed(target) && !roster.known(target).linkedTo) return words.listed;
        if (!roster.known(target).role && !accounts.includes(target)) return words.unknown;
        roster.update(target, { role: undefined, linkedTo: undefined, welcomed: undefined });
        // The newest first, so that none starts when the one ahead of it has ended.
        const theirs = kernel.runs.open().filter(({ actor }) => actor === target);
        for (const { id } of theirs.toReversed()) await needs.stop(id);
        return words.removed(literal(nameOf(target)));
      }
      const lines = accounts.map((it) => {
        const who = [literal(roster.known(it).name ?? ""), code(it)].filter(Boolean).join(" ");
        return `- ${who}: ${words.roles[roster.get(it)?.role ?? "guest"]}`;
      });
      const buttons = accounts
        .filter((it) => it !== person.account && !roster.isListed(it))
        .map((it) => [{ label: words.remove(nameOf(it)), command: `/people remove ${it}` }]);
      return { text: lines.join("\n") || words.nobody, buttons };
    },
  };

  const link: ChatCommand = {
    name: "link",
    usage: "[CODE]",
    about: translated(wording, "aboutLink"),
    members: true,
    run(args, { person, language }): Reply {
      const words = wording[language];
      if (args) return door.link(person.account, args) ? words.linked : words.notLinked;
      return words.linkCode(code(`/link ${door.linkCode(person.account)}`));
    },
  };

  const language: ChatCommand = {
    name: "language",
    audience: "others",
    usage: "[en | zh]",
    about: translated(wording, "aboutLanguage"),
    members: true,
    run(args, context): Reply {
      const chosen = LANGUAGES.get(args.toLowerCase());
      if (chosen) roster.update(context.person.account, { language: chosen, chosen: true });
      return wording[chosen ?? context.language].language;
    },
  };

  const feature: Feature = {
    name: "people",
    commands: [people, link, language],
    answers: {
      [ADMISSION]: (question) => door.answered(question),
      [PROBE]: () => void taps.dispatchEvent(new Event("tap")),
    },
    requests: {
      "people.probe": {
        async handle(_input, { signal }): Promise<{ tapped: true }> {
          const [owner] = roster.owners();
          if (!owner) throw new Error("No owner has paired yet. `spotter status` shows the code.");
          greet(owner);
          const words = wording[roster.ownerLanguage()];
          const { id } = kernel.questions.ask({
            kind: PROBE,
            key: PROBE,
            lane: PROBE,
            to: [roster.ownerChat()],
            text: words.probe,
            options: [{ id: "tapped", label: words.probeButton }],
          });
          await once(taps, "tap", { signal }).finally(() => kernel.questions.withdraw(id));
          return { tapped: true };
        },
      },
    },
  };
  return { feature, door, greet };
}
