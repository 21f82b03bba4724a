// `/status` and `spotter status`: what is running, and whatever is not well.

import { z } from "zod";
import { type Base, type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import { type Language, mayAnswer, type Work } from "../../../core/kernel/index.ts";
import {
  fitsAudience,
  isPublic,
  maySee,
  readerOf,
  seesPrivate,
} from "../../../core/ports/audience.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, formatDuration, literal, translated } from "../../../core/ports/wording.ts";
import type { Chat } from "../../chat/index.ts";
import type { Runs } from "../../runs/index.ts";
import { Inspections } from "./inspections.ts";
import { describeRuns, stopButtons } from "./runs.ts";
import { type Words, wording } from "./wording.ts";

export function addStatus(
  { kernel, status, actions }: Base,
  { profiles, sessions }: Runs,
  { people, pairing, conversations, channels }: Chat,
  port: () => number | undefined,
): void {
  const inspections = new Inspections(profiles);

  async function describeAgent(
    work: Pick<Work, "trust" | "priority">,
    language: Language,
  ): Promise<string[]> {
    const words = wording[language];
    const setup = profiles.setup(work);
    const found = await inspections.of(setup, language);
    const choices = [
      setup.name,
      profiles.model(work, setup),
      setup.mode ?? setup.permissions,
      setup.effort,
    ];
    const state = found && `${found.ready ? "" : "⚠️ "}${literal(found.detail)}`;
    return [
      `- ${words.directory}: ${code(setup.directory)}`,
      `- ${words.agent}: ${choices.flatMap((it) => (it ? code(it) : [])).join(", ")}`,
      ...(state ? [`- ${[state, found.fix && literal(found.fix)].filter(Boolean).join(" ")}`] : []),
    ];
  }

  function describeChannels(language: Language): string[] {
    const words = wording[language];
    return Object.entries(channels.health()).map(([name, it]) =>
      "reason" in it
        ? `- ⚠️ ${name}: ${words.health[it.state]}. ${literal(reasonIn(it, language))}`
        : `- ${name}: ${words.health[it.state]}`,
    );
  }

  const troubles = (language: Language): string[] => status.collect(language).flat();
  const uptime = (words: Words): string => words.up(formatDuration(process.uptime() * 1000));
  const join = (...sections: (string | false)[]): string => sections.filter(Boolean).join("\n\n");

  async function report(context: ChatContext): Promise<Reply> {
    const { person, conversation, language } = context;
    const reader = readerOf(context);
    const words = wording[language];
    const isOwner = seesPrivate(reader);
    const work = conversations.work(conversation, "");
    const setup = profiles.setup(work);
    const facts = isPublic(reader) ? [] : await describeAgent(work, language);
    const session = sessions.current(work.lane, setup.name);
    if (isOwner && session?.state === "saved" && !session.place) {
      const agent = await profiles.agent(setup);
      const line = agent.deskCommand?.(session.id, setup.directory);
      if (line) facts.push(`- ${words.atDesk}: ${code(line)}`);
    }
    const open = kernel.runs.open().filter((run) => maySee(reader, run));
    const asked = kernel.questions
      .open()
      .filter((it) => mayAnswer(it, person.account, person.role) && fitsAudience(reader, it.to));
    return {
      text: join(
        describeRuns(open, kernel.now(), words),
        asked.length > 0 && words.questions(asked.length),
        ...(isOwner ? troubles(language) : []),
        uptime(words),
        [...facts, ...(isOwner ? describeChannels(language) : [])].join("\n"),
      ),
      buttons: stopButtons(open, words),
    };
  }

  actions.add({
    name: "status",
    about: translated(wording, "about"),
    who: ["owner", "member"],
    chat: {
      section: "talk",
      first: true,
      timeless: true,
      groupPart: (_, context) => report(context),
    },
    run: (_, caller) => report(inChat(caller)),
  });
  actions.add({
    name: "ping",
    who: ["owner", "any run", "ended run"],
    audience: "others",
    socket: true,
    run: () => ({ pid: process.pid }),
  });
  actions.add({
    name: "status",
    who: ["owner", "any run", "ended run"],
    audience: "others",
    input: z.object({ language: z.enum(["en", "zh"]).optional() }),
    console: true,
    async run({ language = people.ownerLanguage() }, { run, inPerson }) {
      const words = wording[language];
      const mayKnowAll = inPerson || (run !== undefined && seesPrivate(run));
      const open = mayKnowAll ? kernel.runs.open() : [];
      const facts = [
        ...(await describeAgent({ trust: "owner", priority: "person" }, language)),
        ...describeChannels(language),
      ];
      return {
        pid: process.pid,
        text: join(
          uptime(words),
          facts.join("\n"),
          mayKnowAll && describeRuns(open, kernel.now(), words),
          ...(mayKnowAll ? troubles(language) : []),
        ),
        channels: channels.health(),
        openRuns: open.length,
        undelivered: kernel.outbox.count("failed"),
        owner: people.owners().length > 0,
        pairingCode: inPerson ? pairing.pairingCode() : undefined,
        port: port(),
      };
    },
  });
}
