// Delivery, and what the owner hears when it does not work.

import { inChat, type Reply } from "../../../core/domain/index.ts";
import { type Address, chatOf, type Letter, type Message } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, excerpt, formatDuration, literal, translated } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import type { Line } from "../channels/index.ts";
import type { Live } from "./live.ts";
import { OutboxSender } from "./sender.ts";
import { wording } from "./wording.ts";

const HOUR = 3_600_000;
/** An outage shorter than this mends itself before anyone could. */
const OUTAGE_MS = 300_000;
const NOTABLE_WAIT = 60_000;
const STOP_PATIENCE = 1000;

export function addOutbox(base: ChatBase): Live {
  const { kernel, channels, people, log } = base;
  const { outbox } = kernel;
  const sender = new OutboxSender(base, { undeliverable, setAside });
  const told = new Map<string, number>();
  const outages = new Map<string, NodeJS.Timeout>();

  /** Tells an owner somewhere else, once an hour for each subject, so that notices cannot loop. */
  function tellOwner(subject: string, avoid: (chat: Address) => boolean, message: Message): void {
    if (kernel.now() - (told.get(subject) ?? -Infinity) < HOUR) return;
    const to = people
      .owners()
      .map((owner) => people.chatOf(owner))
      .find((chat) => !avoid(chat));
    if (!to) return;
    told.set(subject, kernel.now());
    outbox.post({ to, message, unprompted: true });
  }

  function undeliverable({ id, to, message, error = "" }: Letter): void {
    const words = wording[people.ownerLanguage()];
    const start = literal(excerpt(message.text || (message.file?.name ?? ""), 100));
    const notice = {
      text: words.undelivered(code(chatOf(to)), literal(error), start),
      buttons: [
        [
          { label: words.showHere, command: `/resend here ${id}` },
          { label: words.tryAgain, command: `/resend ${id}` },
        ],
      ],
    };
    tellOwner(chatOf(to), (chat) => chat.channel === to.channel, notice);
    // With one channel only, the fault may still be this message's or this chat's alone.
    tellOwner(chatOf(to), () => false, notice);
  }

  /** The notice quotes nothing of the letter, whose words may be what killed the gateway. */
  function setAside({ id, to }: Letter): void {
    const words = wording[people.ownerLanguage()];
    const buttons = [[{ label: words.tryAgain, command: `/resend ${id}` }]];
    const message = { text: words.setAside(code(chatOf(to))), buttons };
    outbox.post({ to: people.ownerChat(), message, unprompted: true });
  }

  function watchOutage(line: Line): void {
    const { channel, health } = line;
    if (!("reason" in health)) return;
    const report = (): void => {
      if (line.health.state !== health.state) return;
      const language = people.ownerLanguage();
      const text = wording[language].down(channel.name, literal(reasonIn(health, language)));
      try {
        tellOwner(channel.name, (chat) => chat.channel === channel.name, { text });
      } catch (error) {
        log.error("Could not report an outage", { error: reasonOf(error) });
      }
    };
    clearTimeout(outages.get(channel.name));
    outages.set(
      channel.name,
      setTimeout(report, health.state === "refused" ? 0 : OUTAGE_MS).unref(),
    );
  }

  base.actions.add({
    name: "resend",
    who: ["owner"],
    chat: { usage: "[here | drop] [N]" },
    about: translated(wording, "aboutResend"),
    run(args, caller): Reply {
      const { at, language } = inChat(caller);
      const words = wording[language];
      const chosen = /\d+/.exec(args)?.[0];
      const failed = outbox.inState("failed").filter(({ id }) => !chosen || id === Number(chosen));
      if (failed.length === 0) return words.noneFailed;
      const [how] = /^(here|drop)\b/.exec(args) ?? [];
      kernel.transaction(() => {
        for (const { id, message, run, question } of failed) {
          if (how) outbox.fold(id);
          else outbox.release(id);
          if (how === "here") outbox.post({ to: at, message, run, question });
        }
      });
      if (how === "here") return undefined;
      return (how ? words.dropped : words.resending)(failed.length);
    },
  });

  base.status.add("outbox", (language) => {
    const words = wording[language];
    const lines = outbox
      .heads()
      .filter(({ error, createdAt }) => error && kernel.now() - createdAt > NOTABLE_WAIT)
      .map(({ to, createdAt, error = "" }) =>
        words.waitingLine(
          code(chatOf(to)),
          formatDuration(kernel.now() - createdAt),
          literal(error),
        ),
      );
    const failed = outbox.inState("failed");
    const last = failed.at(-1);
    return last ? [...lines, words.failedLine(failed.length, literal(last.error ?? ""))] : lines;
  });

  base.lifecycle.push({
    start(): void {
      sender.start();
      channels.watch(watchOutage);
      channels.lines().forEach(watchOutage);
    },
    stop: () => sender.stop(STOP_PATIENCE),
  });
  return sender.live;
}
