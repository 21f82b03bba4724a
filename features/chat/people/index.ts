// The actions that manage people, and the questions that let them in.

import { once } from "node:events";
import { inChat, type Reply } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import { code, literal, translated } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import { ADMISSION, Pairing } from "./pairing.ts";
import { wording } from "./wording.ts";

const PROBE = "tap-probe";
const LANGUAGES = new Map<string, Language>([
  ["en", "en"],
  ["english", "en"],
  ["zh", "zh"],
  ["chinese", "zh"],
  ["中文", "zh"],
]);

export function addPeople(base: ChatBase): Pairing {
  const { kernel, people, actions, runs } = base;
  const pairing = new Pairing(base);
  const taps = new EventTarget();

  kernel.questions.handle(ADMISSION, (question) => pairing.answered(question));
  kernel.questions.handle(PROBE, () => void taps.dispatchEvent(new Event("tap")));

  actions.add({
    name: "people",
    who: ["owner"],
    chat: { usage: "[remove ACCOUNT]" },
    about: translated(wording, "aboutPeople"),
    async run(args, caller): Promise<Reply> {
      const { person, language } = inChat(caller);
      const words = wording[language];
      const accounts = people.accounts();
      const nameOf = (account: string): string => people.known(account).name ?? account;
      const [, target] = /^remove\s+(\S+)$/.exec(args) ?? [];
      if (target) {
        if (target === person.account) return words.yourself;
        if (people.isListed(target) && !people.known(target).linkedTo) return words.listed;
        if (!people.known(target).role && !accounts.includes(target)) return words.unknown;
        people.update(target, { role: undefined, linkedTo: undefined, welcomed: undefined });
        // The newest first, so that none starts when the one ahead of it has ended.
        const theirs = kernel.runs.open().filter(({ actor }) => actor === target);
        for (const { id } of theirs.toReversed()) await runs.runner.stop(id);
        return words.removed(literal(nameOf(target)));
      }
      const lines = accounts.map((it) => {
        const who = [literal(people.known(it).name ?? ""), code(it)].filter(Boolean).join(" ");
        return `- ${who}: ${words.roles[people.get(it)?.role ?? "guest"]}`;
      });
      const buttons = accounts
        .filter((it) => it !== person.account && !people.isListed(it))
        .map((it) => [{ label: words.remove(nameOf(it)), command: `/people remove ${it}` }]);
      return { text: lines.join("\n") || words.nobody, buttons };
    },
  });

  actions.add({
    name: "link",
    chat: { usage: "[CODE]" },
    about: translated(wording, "aboutLink"),
    who: ["owner", "member"],
    run(args, caller): Reply {
      const { person, language } = inChat(caller);
      const words = wording[language];
      if (args) return pairing.link(person.account, args) ? words.linked : words.notLinked;
      return words.linkCode(code(`/link ${pairing.linkCode(person.account)}`));
    },
  });

  actions.add({
    name: "language",
    audience: "others",
    chat: { usage: "[en | zh]", section: "choices" },
    about: translated(wording, "aboutLanguage"),
    who: ["owner", "member"],
    run(args, caller): Reply {
      const context = inChat(caller);
      const chosen = LANGUAGES.get(args.toLowerCase());
      if (chosen) people.update(context.person.account, { language: chosen, chosen: true });
      return wording[chosen ?? context.language].language;
    },
  });

  actions.add({
    name: "people.probe",
    who: ["owner"],
    socket: true,
    async run(_input, { signal }): Promise<{ tapped: true }> {
      const [owner] = people.owners();
      if (!owner) throw new Error("No owner has paired yet. `spotter status` shows the code.");
      pairing.greet(owner);
      const words = wording[people.ownerLanguage()];
      const { id } = kernel.questions.ask({
        kind: PROBE,
        key: PROBE,
        lane: PROBE,
        to: [people.ownerChat()],
        text: words.probe,
        options: [{ id: "tapped", label: words.probeButton }],
      });
      await once(taps, "tap", { signal }).finally(() => kernel.questions.withdraw(id));
      return { tapped: true };
    },
  });
  return pairing;
}
