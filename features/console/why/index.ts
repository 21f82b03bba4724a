// `/why` and `spotter why`. A member is told only of their own runs and messages, and a group only
// of its own turns.

import {
  chatOf,
  type Event,
  type Kernel,
  type Language,
  type Run,
} from "../../../core/kernel/index.ts";
import { isPublic, maySee, readerOf } from "../../../core/ports/audience.ts";
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import type { ChatContext, Feature } from "../../../core/ports/feature.ts";
import type { People } from "../../../core/ports/people.ts";
import { excerpt, languageIn, translated } from "../../../core/ports/wording.ts";
import { Explainer, type Explanation } from "./explain.ts";
import { wording } from "./wording.ts";

export type { Explanation, Link } from "./explain.ts";

interface Needs {
  kernel: Kernel;
  people: People;
  timezone: string;
}

const LOOKED_BACK = 2000;
const MOST_LISTED = 200;

export function createWhy(needs: Needs): Feature {
  const { kernel, people } = needs;
  const { runs, events } = kernel;

  function explain(subject: Run | Event, language: Language): Explanation {
    const explainer = new Explainer(needs, wording[language]);
    return "lane" in subject ? explainer.run(subject) : explainer.event(subject);
  }

  /** What became of the person's own message that they replied to. */
  function behindMessage({
    conversation: { at },
    repliesTo,
  }: ChatContext): Run | Event | undefined {
    const event = events.recent(LOOKED_BACK).find(({ type, payload }) => {
      const message =
        type === "chat.message" ? (payload as IncomingMessage | undefined) : undefined;
      return message && message.id === repliesTo && chatOf(message.at) === chatOf(at);
    });
    return runs.get(event?.runs[0] ?? 0) ?? event;
  }

  function subjectOf(args: string, context: ChatContext): Run | Event | undefined {
    const [, letter, number] = /^(e|event |#|run )?(\d{1,15})$/i.exec(args) ?? [];
    if (args)
      return /^e/i.test(letter ?? "") ? events.get(Number(number)) : runs.get(Number(number ?? 0));
    if (context.quoted) return runs.get(context.quoted.run ?? 0);
    const replied = context.repliesTo && behindMessage(context);
    return replied || runs.recent({ conversation: context.conversation.key }, 1)[0];
  }

  function told(args: string, context: ChatContext): string | undefined {
    const subject = subjectOf(args, context);
    const isShown = subject && maySee(readerOf(context), subject);
    // What set a rule going was never said in the chat that gets its result.
    const isSaidHere = subject && "lane" in subject && subject.conversation && !subject.parent;
    if (!isShown || (isPublic(context) && !isSaidHere)) return undefined;
    return explain(subject, context.language).text;
  }

  return {
    name: "why",
    commands: [
      {
        name: "why",
        usage: "[N]",
        about: translated(wording, "about"),
        members: true,
        run: (args, context) =>
          told(args, context) ??
          wording[context.language][
            context.quoted && !context.quoted.run && !args ? "own" : "unknown"
          ],
        groupPart: told,
      },
    ],
    requests: {
      why: {
        runs: "owner",
        handle(input): Explanation {
          const { run, event } = (input ?? {}) as { run?: number; event?: number };
          const named =
            event === undefined
              ? runs.get(Number(run ?? runs.table.nextId() - 1))
              : events.get(Number(event));
          if (named) return explain(named, languageIn(input) ?? people.ownerLanguage());
          throw new Error(
            "The ledger has no such run or event. `spotter why` explains the latest.",
          );
        },
      },
      "runs.list": {
        runs: "owner",
        handle(input): object[] {
          const {
            limit = 50,
            before,
            rule,
          } = (input ?? {}) as { limit?: number; before?: number; rule?: string };
          return runs.recent({ rule }, Math.min(Number(limit), MOST_LISTED), before).map((run) => {
            const { id, kind, state, hold, lane, priority, createdAt, startedAt, endedAt, usage } =
              run;
            const title = excerpt(run.title ?? run.rule?.name ?? (run.prompt || kind), 120);
            const cause = { rule: run.rule?.name, failure: run.failure?.kind, joined: run.joined };
            return {
              id,
              title,
              kind,
              state,
              hold,
              lane,
              priority,
              createdAt,
              startedAt,
              endedAt,
              usage,
              ...cause,
            };
          });
        },
      },
    },
  };
}
