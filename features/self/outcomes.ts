// How an order ended goes to the chat and to the session that gave it, in the transaction that
// closes the order: whichever release is running then tells it, once.
import { type Letter, MAX_HOPS, type Message, type Run, workOf } from "../../core/kernel/index.ts";
import type { Standing } from "../../core/ports/releases.ts";
import { code, fence, fill, formatDuration, formatTime } from "../../core/ports/wording.ts";
import type { Context } from "./context.ts";
import type { Order } from "./order.ts";
import limit from "./prompts/limit.md?raw";
import repair from "./prompts/repair.md?raw";
import verify from "./prompts/verify.md?raw";
import { type Words, wording } from "./wording.ts";

/** The first one, and three repairs. */
const MOST_TRIES = 4;
const SHOWN_IN_CHAT = 700;
const RELEASE_FOLDER = /(file:\/\/)?\/[^\s('"]{0,255}\/releases\/\d{8}-[\d-]+\//g;

export class Outcomes {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Counts a run's call for a restart. Throws if its chain of runs has made too many. */
  count(run: Run): void {
    const count = this.#tries(run) + 1;
    if (count > MOST_TRIES) throw new Error(fill(limit, { tries: MOST_TRIES }));
    this.#context.orders.set("tries", { chain: run.chain, count });
  }

  /** With `confirmWithin`, it asks for a sign that messages still come in. */
  succeeded(order: Order, confirmWithin?: number): Letter | undefined {
    const { kernel, orders } = this.#context;
    const words = wording[order.language];
    const undo = { label: words.undo, command: `/rollback ${order.release}` };
    return kernel.transaction(() => {
      this.#follow(order, verify.trim());
      if (!order.release) return this.#close(order, true, { text: words.restarted });
      orders.set("landed", order);
      if (!confirmWithin)
        return this.#close(order, true, {
          text: words.running + testsOf(order),
          buttons: [[undo]],
        });
      const keep = { label: words.keep, command: "/restart keep", once: true };
      const text = words.confirm(formatDuration(confirmWithin)) + testsOf(order);
      return this.#close(order, true, { text, buttons: [[keep, undo]] });
    });
  }

  /** Gives the whole text. With `heard`, the asking turn gets that as its command's output. */
  failed(order: Order, headline: string, error: string, { heard = false } = {}): string {
    const { kernel, secrets } = this.#context;
    const words = wording[order.language];
    const cause = secrets.mask(error).replace(RELEASE_FOLDER, "");
    const whole = `${headline}\n\n${fence(cause)}`;
    const asker = this.#asker(order);
    const left = asker ? MOST_TRIES - this.#tries(asker) : 0;
    kernel.transaction(() => {
      const goesOn =
        left > 0 && (heard || this.#follow(order, fill(repair, { outcome: whole, left })));
      if (!goesOn && !heard) this.#note(order, whole);
      const next = goesOn ? words.repairing : asker ? words.gaveUp(this.#tries(asker)) : "";
      const text = `${headline}\n\n${fence(forPhone(cause))}\n\n${words.sourceKept} ${next}`;
      this.#close(order, false, { text: text.trim() }, { whole, silent: goesOn && heard });
    });
    return whole;
  }

  /** It ended with nothing to verify or repair. Without `tell`, the chat knows already. */
  dropped(order: Order, why: (words: Words) => string, { tell = true } = {}): void {
    this.#context.kernel.transaction(() => {
      this.#note(order, why(wording.en));
      const text = why(wording[order.language]);
      this.#close(tell ? order : { ...order, to: undefined }, false, { text });
    });
  }

  /** Tells of a rollback, whether an order, a signal or the supervisor itself caused it. */
  rolledBack({ from, to, at, reason }: NonNullable<Standing["rollback"]>): void {
    const { kernel, orders, people, timezone } = this.#context;
    const open = orders.get("order");
    const brought = [open, orders.get("landed")].find((it) => it?.release === from);
    const nobody = { id: "", from, language: people.ownerLanguage() };
    const asked = open?.kind === "rollback" && !reason ? open : undefined;
    const order: Order = asked ?? brought ?? { ...nobody, kind: "rollback", stage: "swapping" };
    const told = { ...order, to: order.to ?? (asked ? undefined : people.ownerChat()) };
    const words = wording[order.language];
    const built = formatTime(builtAt(to), timezone);
    kernel.transaction(() => {
      orders.set("announced", at);
      if (reason) return void this.failed(told, words.failed(built), reason);
      for (const it of new Set([asked, brought])) {
        if (it) this.#note(it, `${wording.en.rolledBack(built)} ${wording.en.sourceKept}`);
      }
      this.#close(told, true, { text: `${words.rolledBack(built)} ${words.sourceKept}` });
    });
  }

  #close(
    order: Order,
    ok: boolean,
    message: Message,
    { whole = message.text, silent = false } = {},
  ): Letter | undefined {
    const { kernel, orders } = this.#context;
    if (order.question) kernel.questions.withdraw(order.question);
    orders.close(order.id);
    orders.set("outcome", { order: order.id, ok, text: whole });
    return order.to && kernel.outbox.post({ to: order.to, message, silent });
  }

  #asker({ asker }: Order): Run | undefined {
    const run = asker === undefined ? undefined : this.#context.kernel.runs.get(asker);
    return run?.kind === "agent" ? run : undefined;
  }

  #tries({ chain }: Run): number {
    const tries = this.#context.orders.get("tries");
    return tries?.chain === chain ? tries.count : 0;
  }

  #note(order: Order, text: string): void {
    const asker = this.#asker(order);
    if (asker) this.#context.runner.note(asker.lane, text);
  }

  /** Gives the asking session another turn, unless the person stopped it. Says whether it did. */
  #follow(order: Order, prompt: string): boolean {
    const asker = this.#asker(order);
    if (!asker || asker.state === "stopped" || asker.hops >= MAX_HOPS) return false;
    const { images, replyTo, labels, ...work } = workOf(asker);
    this.#context.kernel.runs.enqueue({
      ...work,
      prompt,
      title: asker.title ?? asker.prompt.slice(0, 200),
      to: asker.to ?? order.to,
      parent: asker.id,
      session: { of: asker.id },
      patient: true,
    });
    return true;
  }
}

/** What the build tested, and by name what it left out. */
function testsOf({ tested, language }: Order): string {
  if (!tested) return "";
  const words = wording[language].tested;
  const leftOut = (["late", "failing"] as const)
    .filter((why) => tested[why].length > 0)
    .map((why) => words[why](tested[why].map((file) => code(file)).join(", ")));
  return ["", words.passed(tested.passed.length), ...leftOut].join("\n\n");
}

/** The start of an error, without its stack. */
function forPhone(error: string): string {
  const text = error.replace(/\n[ \t]+at .*/g, "").replace(/\n{2,}/g, "\n");
  return text.length > SHOWN_IN_CHAT ? `${text.slice(0, SHOWN_IN_CHAT).toWellFormed()}…` : text;
}

/** A release is named for the time at which it was made, in UTC. */
function builtAt(release: string): number {
  return Date.parse(release.replace(/^(....)(..)(..)-(..)(..).*/, "$1-$2-$3T$4:$5Z"));
}
