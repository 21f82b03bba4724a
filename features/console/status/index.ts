// `/status` and `spotter status`: what is running, and whatever is not well.

import type { Base } from "../../../core/domain/index.ts";
import { type Kernel, type Language, mayAnswer, type Work } from "../../../core/kernel/index.ts";
import {
  fitsAudience,
  isPublic,
  maySee,
  readerOf,
  seesPrivate,
} from "../../../core/ports/audience.ts";
import type { Health } from "../../../core/ports/channel.ts";
import type { ChatContext, Feature, Reply } from "../../../core/ports/feature.ts";
import type { Conversations } from "../../../core/ports/people.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import {
  code,
  formatDuration,
  languageIn,
  literal,
  translated,
} from "../../../core/ports/wording.ts";
import type { Pairing, StoredPeople } from "../../chat/people/index.ts";
import type { Quota } from "../../runs/quota/index.ts";
import type { Profiles, Sessions } from "../../runs/runner/index.ts";
import { Inspections } from "./inspections.ts";
import { healthRoutes } from "./metrics.ts";
import { describeRuns, stopButtons } from "./runs.ts";
import { type Words, wording } from "./wording.ts";

export interface StatusNeeds {
  kernel: Kernel;
  status: Base["status"];
  roster: StoredPeople;
  door: Pairing;
  conversations: Conversations;
  profiles: Profiles;
  sessions: Sessions;
  quota: Quota;
  health(): Record<string, Health>;
  port(): number | undefined;
}

export function createStatus(needs: StatusNeeds): Feature {
  const { kernel, status, roster, door, conversations, profiles, sessions, health } = needs;
  const inspections = new Inspections(profiles);

  async function describeAgent(
    work: Pick<Work, "trust" | "priority">,
    language: Language,
  ): Promise<string[]> {
    const words = wording[language];
    const setup = profiles.setup(work);
    const found = await inspections.of(setup, language);
    const choices = [setup.name, profiles.model(work, setup), setup.permissions];
    const state = found && `${found.ready ? "" : "⚠️ "}${literal(found.detail)}`;
    return [
      `- ${words.directory}: ${code(setup.directory)}`,
      `- ${words.agent}: ${choices.flatMap((it) => (it ? code(it) : [])).join(", ")}`,
      ...(state ? [`- ${[state, found.fix && literal(found.fix)].filter(Boolean).join(" ")}`] : []),
    ];
  }

  function describeChannels(language: Language): string[] {
    const words = wording[language];
    return Object.entries(health()).map(([name, it]) =>
      "reason" in it
        ? `- ⚠️ ${name}: ${words.health[it.state]}. ${literal(reasonIn(it, language))}`
        : `- ${name}: ${words.health[it.state]}`,
    );
  }

  const troubles = (language: Language): string[] => status.collect(language).flat();
  const uptime = (words: Words): string => words.up(formatDuration(process.uptime() * 1000));
  const join = (...sections: (string | false)[]): string => sections.filter(Boolean).join("\n\n");

  async function inChat(context: ChatContext): Promise<Reply> {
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

  return {
    name: "status",
    commands: [
      {
        name: "status",
        about: translated(wording, "about"),
        members: true,
        run: (_args, context) => inChat(context),
        groupPart: (_args, context) => inChat(context),
      },
    ],
    routes: healthRoutes(needs),
    requests: {
      ping: { runs: "ended", handle: () => ({ pid: process.pid }) },
      status: {
        runs: "ended",
        async handle(input, { run, inPerson }): Promise<object> {
          const language = languageIn(input) ?? roster.ownerLanguage();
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
            channels: health(),
            openRuns: open.length,
            undelivered: kernel.outbox.count("failed"),
            owner: roster.owners().length > 0,
            pairingCode: inPerson ? door.pairingCode() : undefined,
            port: needs.port(),
          };
        },
      },
    },
  };
}
