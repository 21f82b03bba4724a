// The ways to give an order: chat commands, and the requests behind `spotter restart`.
import type { Language, Permissions } from "../../core/kernel/index.ts";
import type { Caller, ChatCommand, ChatContext, Reply, Request } from "../../core/ports/feature.ts";
import type { People } from "../../core/ports/people.ts";
import type { Releases, Supervisor } from "../../core/ports/releases.ts";
import { code, translated } from "../../core/ports/wording.ts";
import type { Order, Orders, Outcome } from "./order.ts";
import type { Outcomes } from "./outcomes.ts";
import endTurn from "./prompts/end-turn.md?raw";
import { NotRestarted, type Restarts, type Wish } from "./restarts.ts";
import { type Words, wording } from "./wording.ts";

export interface AskingNeeds {
  restarts: Restarts;
  orders: Orders;
  outcomes: Outcomes;
  people: People;
  releases: Releases;
  supervisor: Supervisor;
  /** For owners' runs. */
  permissions: Permissions;
}

/** What the requests answer. With `order`, `self.outcome` will tell how it ended. */
export interface Taken {
  text: string;
  order?: string;
}

interface Input {
  plain?: boolean;
  now?: boolean;
  from?: string;
  /** The gateway has only just been started. */
  ifChanged?: boolean;
}

function progress({ kind, stage }: Order, words: Words): string {
  if (stage === "approval") return words.awaitsApproval;
  if (stage === "building") return words.checking;
  return kind === "rollback" ? words.rollingBack : words.restarting;
}

function supervised({ supervisor }: AskingNeeds, language: Language): void {
  if (!supervisor.standing()) throw new Error(wording[language].unsupervised);
}

export function createCommands(needs: AskingNeeds): ChatCommand[] {
  const { restarts, releases, supervisor, permissions } = needs;
  function wishOf({ at, language, conversation }: ChatContext): Wish {
    supervised(needs, language);
    return { to: at, language, trusted: (conversation.permissions ?? permissions) === "full" };
  }
  const reply = (given: Promise<Order>, { language }: ChatContext): Promise<Reply> =>
    given.then(
      (order) => (order.stage === "approval" ? undefined : progress(order, wording[language])),
      (error) => (error instanceof NotRestarted ? error.message : Promise.reject(error)),
    );

  return [
    {
      name: "restart",
      usage: "[plain | now | cancel]",
      about: translated(wording, "aboutRestart"),
      run(args, context) {
        const [words, word] = [wording[context.language], args.trim().toLowerCase()];
        if (word === "cancel") return restarts.cancel() ? words.cancelled : words.nothingPending;
        if (word === "keep") return words.kept; // That it arrived is all that probation asks.
        if (word === "now") return restarts.hurry() ? words.restarting : words.nothingPending;
        if (word && word !== "plain") return words.usage(code("/restart [plain | now | cancel]"));
        return reply(restarts.restart({ ...wishOf(context), plain: !!word }), context);
      },
    },
    {
      name: "rollback",
      about: translated(wording, "aboutRollback"),
      run(args, context) {
        const [words, release] = [wording[context.language], args.trim()];
        if (/^\d/.test(release) && release !== supervisor.release) return words.otherRelease;
        if (/^\D/.test(release) && release !== "now") return words.usage(code("/rollback [now]"));
        const { to, language } = wishOf(context);
        return reply(restarts.rollBack({ to, language, now: release === "now" }), context);
      },
    },
    {
      name: "update",
      about: translated(wording, "aboutUpdate"),
      async run(args, context) {
        const [words, wish] = [wording[context.language], wishOf(context)];
        if (args.trim()) return words.usage(code("/update"));
        if (!(await releases.update(undefined))) return words.upToDate;
        return reply(restarts.restart(wish), context);
      },
    },
  ];
}

export function createRequests(needs: AskingNeeds): Record<string, Request> {
  const { restarts, orders, outcomes, people, releases } = needs;
  function wishOf(input: unknown, { run }: Caller): Wish {
    const language = run?.language ?? people.ownerLanguage();
    supervised(needs, language);
    if (!run) return { language, trusted: true, now: (input as Input | undefined)?.now === true };
    outcomes.count(run);
    const [to] = people.reach(run.to);
    return { asker: run.id, to, language, trusted: run.permissions === "full" };
  }
  async function take(given: Order, caller: Caller): Promise<Taken> {
    await restarts.awaitGate(given, caller);
    const order = orders.current(given.id) ?? given;
    const words = wording[order.language];
    const text = `${order.release ? `${words.passed} ` : ""}${progress(order, words)}`;
    if (caller.run?.kind === "agent") return { text: `${text}\n${endTurn.trim()}` };
    if (caller.run) return { text };
    const work = order.stage === "draining" && restarts.awaited(order);
    return { text: work ? `${text}\n${words.waitsFor(work)}` : text, order: order.id };
  }

  return {
    "self.restart": {
      runs: "owner",
      audience: "others",
      async handle(input, caller): Promise<Taken> {
        const { plain, ifChanged } = (input ?? {}) as Input;
        if (ifChanged && (plain || !(await releases.difference()))) return { text: "" };
        return take(await restarts.restart({ ...wishOf(input, caller), plain }), caller);
      },
    },
    "self.rollback": {
      runs: "owner",
      audience: "others",
      async handle(input, caller): Promise<Taken> {
        const { trusted, ...wish } = wishOf(input, caller);
        return take(await restarts.rollBack(wish), caller);
      },
    },
    "self.update": {
      runs: "owner",
      audience: "others",
      async handle(input, caller): Promise<Taken> {
        const [wish, from] = [wishOf(input, caller), (input as Input | undefined)?.from];
        const isNew = await releases.update(from === undefined ? undefined : String(from));
        if (!isNew) return { text: wording[wish.language].upToDate };
        return take(await restarts.restart(wish), caller);
      },
    },
    "self.outcome": {
      handle(input): Outcome | null {
        const order = String((input as Taken | undefined)?.order);
        if (orders.current(order)) return null;
        const outcome = orders.get("outcome");
        const { replaced } = wording[people.ownerLanguage()];
        return outcome?.order === order ? outcome : { order, ok: false, text: replaced };
      },
    },
  };
}
