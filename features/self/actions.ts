// The ways to order a restart. A chat command answers at once; a request on the socket, which is
// what `spotter restart` makes, waits for the build so that its caller gets the errors.
import { z } from "zod";
import { type Caller, inChat, type Reply } from "../../core/domain/index.ts";
import type { Language, Permissions } from "../../core/kernel/index.ts";
import { code, translated } from "../../core/ports/wording.ts";
import type { Context } from "./context.ts";
import type { Order, Outcome } from "./order.ts";
import type { Outcomes } from "./outcomes.ts";
import endTurn from "./prompts/end-turn.md?raw";
import { NotRestarted, type Restarts, type Wish } from "./restarts.ts";
import { type Words, wording } from "./wording.ts";

/** What the requests answer. With `order`, `self.outcome` will tell how it ended. */
export interface Taken {
  text: string;
  order?: string;
}

const orderInput = z.object({
  plain: z.boolean().optional(),
  now: z.boolean().optional(),
  from: z.string().optional(),
  /** The gateway has only just been started. */
  ifChanged: z.boolean().optional(),
});
type Input = z.infer<typeof orderInput>;

function progress({ kind, stage }: Order, words: Words): string {
  if (stage === "approval") return words.awaitsApproval;
  if (stage === "building") return words.checking;
  return kind === "rollback" ? words.rollingBack : words.restarting;
}

function requireSupervisor({ supervisor }: Context, language: Language): void {
  if (!supervisor.standing()) throw new Error(wording[language].unsupervised);
}

export function addChatActions(
  context: Context,
  restarts: Restarts,
  permissions: Permissions,
): void {
  const { actions, releases, supervisor } = context;
  function wishOf(caller: Caller): Wish {
    const { at, language, conversation } = inChat(caller);
    requireSupervisor(context, language);
    return { to: at, language, trusted: (conversation.permissions ?? permissions) === "full" };
  }
  const reply = (given: Promise<Order>, words: Words): Promise<Reply> =>
    given.then(
      (order) => (order.stage === "approval" ? undefined : progress(order, words)),
      (error) => (error instanceof NotRestarted ? error.message : Promise.reject(error)),
    );

  actions.add({
    name: "restart",
    about: translated(wording, "aboutRestart"),
    who: ["owner"],
    chat: { usage: "[plain | now | cancel]" },
    run(args, caller) {
      const [words, word] = [wording[caller.language], args.trim().toLowerCase()];
      if (word === "cancel") return restarts.cancel() ? words.cancelled : words.nothingPending;
      if (word === "keep") return words.kept; // That it arrived is all that probation asks.
      if (word === "now") return restarts.hurry() ? words.restarting : words.nothingPending;
      if (word && word !== "plain") return words.usage(code("/restart [plain | now | cancel]"));
      return reply(restarts.restart({ ...wishOf(caller), plain: !!word }), words);
    },
  });
  actions.add({
    name: "rollback",
    about: translated(wording, "aboutRollback"),
    who: ["owner"],
    chat: {},
    run(args, caller) {
      const [words, release] = [wording[caller.language], args.trim()];
      if (/^\d/.test(release) && release !== supervisor.release) return words.otherRelease;
      if (/^\D/.test(release) && release !== "now") return words.usage(code("/rollback [now]"));
      const { to, language } = wishOf(caller);
      return reply(restarts.rollBack({ to, language, now: release === "now" }), words);
    },
  });
  actions.add({
    name: "update",
    about: translated(wording, "aboutUpdate"),
    who: ["owner"],
    chat: {},
    async run(args, caller) {
      const [words, wish] = [wording[caller.language], wishOf(caller)];
      if (args.trim()) return words.usage(code("/update"));
      if (!(await releases.update(undefined))) return words.upToDate;
      return reply(restarts.restart(wish), words);
    },
  });
}

export function addSocketActions(context: Context, restarts: Restarts, outcomes: Outcomes): void {
  const { actions, orders, people, releases } = context;
  function wishOf({ now }: Input, { run }: Caller): Wish {
    const language = run?.language ?? people.ownerLanguage();
    requireSupervisor(context, language);
    if (!run) return { language, trusted: true, now: now === true };
    outcomes.count(run);
    const [to] = people.reach(run.to);
    return { asker: run.id, to, language, trusted: run.permissions === "full" };
  }
  async function take(given: Order, caller: Caller): Promise<Taken> {
    await restarts.awaitBuild(given, caller);
    const order = orders.current(given.id) ?? given;
    const words = wording[order.language];
    const text = `${order.release ? `${words.passed} ` : ""}${progress(order, words)}`;
    if (caller.run?.kind === "agent") return { text: `${text}\n${endTurn.trim()}` };
    if (caller.run) return { text };
    const work = order.stage === "draining" && restarts.awaited(order);
    return { text: work ? `${text}\n${words.waitsFor(work)}` : text, order: order.id };
  }
  const add = (name: string, run: (input: Input, caller: Caller) => Promise<Taken>): void =>
    actions.add({
      name,
      input: orderInput,
      who: ["owner", "owner's run"],
      audience: "others",
      socket: true,
      run,
    });

  add("self.restart", async (input, caller) => {
    const { plain, ifChanged } = input;
    if (ifChanged && (plain || !(await releases.difference()))) return { text: "" };
    return take(await restarts.restart({ ...wishOf(input, caller), plain }), caller);
  });
  add("self.rollback", async (input, caller) => {
    const { trusted, ...wish } = wishOf(input, caller);
    return take(await restarts.rollBack(wish), caller);
  });
  add("self.update", async (input, caller) => {
    const wish = wishOf(input, caller);
    if (!(await releases.update(input.from))) return { text: wording[wish.language].upToDate };
    return take(await restarts.restart(wish), caller);
  });
  actions.add({
    name: "self.outcome",
    input: z.object({ order: z.string() }),
    who: ["owner"],
    socket: true,
    run({ order }): Outcome | null {
      if (orders.current(order)) return null;
      const outcome = orders.get("outcome");
      const { replaced } = wording[people.ownerLanguage()];
      return outcome?.order === order ? outcome : { order, ok: false, text: replaced };
    },
  });
}
