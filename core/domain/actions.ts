// The table of actions, and the one place that decides who may call one and who may read its result.
import { prettifyError } from "zod";
import { hasEnded, type Kernel, type Run } from "../kernel/index.ts";
import { OWNER_IN_PERSON, readerOf, seesPrivate } from "../ports/audience.ts";
import type { People } from "../ports/people.ts";
import { reasonIn } from "../ports/reason.ts";
import { literal } from "../ports/wording.ts";
import type { Action, Caller, ChatContext, Reply } from "./action.ts";

export type Surface = "chat" | "tool" | "socket" | "console";
export type Offered<On extends "chat" | "tool"> = Action & Required<Pick<Action, On>>;

const UNHEARD = { emit(): void {}, signal: new AbortController().signal };

export function personCalling(chat: ChatContext): Caller {
  return { ...readerOf(chat), ...UNHEARD, language: chat.language, chat, inPerson: true };
}

/** Without a run, the owner at this computer or in the console. */
export function localCaller(run?: Run): Caller {
  const { trust, actor, audience, to } = run ?? OWNER_IN_PERSON;
  return { trust, actor, audience, to, ...UNHEARD, language: "en", run, inPerson: !run };
}

/** A program with a token acts as that token's run, and never as the owner. */
export function tokenCaller(run: Run | undefined): Caller {
  if (run && !hasEnded(run)) return localCaller(run);
  return { trust: "outside", ...UNHEARD, language: "en", inPerson: false };
}

export function mayCall({ who }: Action, { inPerson, run, trust }: Caller): boolean {
  if (inPerson) return who.some((it) => it === trust);
  if (!run) return who.includes("ended run");
  return who.includes("any run") || (trust === "owner" && who.includes("owner's run"));
}

export function nameOn(surface: Surface, action: Action): string {
  return (surface === "chat" || surface === "tool" ? action[surface]?.name : "") || action.name;
}

function isOn(surface: Surface, action: Action): boolean {
  return Boolean(action[surface] || (surface === "socket" && (action.cli || action.console)));
}

function refusalOf({ who }: Action, { inPerson, run }: Caller): string {
  if (inPerson) return "Only an owner may do this.";
  if (!who.some((it) => it.endsWith("run")))
    return "Only the owner in person may do this, not a run.";
  return run
    ? "Only an owner's run may do this."
    : "The run that this program was started by has ended.";
}

export class Actions {
  readonly #kernel: Kernel;
  readonly #people: People;
  readonly #all: Action[] = [];

  constructor(kernel: Kernel, people: People) {
    this.#kernel = kernel;
    this.#people = people;
  }

  add<Input = string, Result = Reply>(definition: Action<Input, Result>): void {
    const action = definition as Action;
    for (const surface of ["chat", "tool", "socket"] as const) {
      if (isOn(surface, action) && this.find(surface, nameOn(surface, action))) {
        throw new Error(`Two actions are called ${nameOn(surface, action)} on the ${surface}.`);
      }
    }
    this.#all.push(action);
  }

  on<On extends "chat" | "tool">(surface: On): Offered<On>[];
  on(surface: Surface): Action[];
  on(surface: Surface): Action[] {
    return this.#all.filter((action) => isOn(surface, action));
  }

  find(surface: Surface, name: string): Action | undefined {
    return this.on(surface).find((action) => nameOn(surface, action) === name);
  }

  /** Gives the result as data. */
  async call(action: Action, input: unknown, caller: Caller): Promise<unknown> {
    if (!mayCall(action, caller)) throw new Error(refusalOf(action, caller));
    if (caller.run && !action.audience && !seesPrivate(caller)) {
      throw new Error("Others read this run's result. The owner can ask in the direct chat.");
    }
    const parsed = action.input?.safeParse(input ?? {});
    if (parsed?.error)
      throw new Error(`Bad input for ${action.name}:\n${prettifyError(parsed.error)}`);
    return action.run(parsed ? parsed.data : input, caller);
  }

  /** Gives the result in words. */
  async reply(action: Action, input: unknown, caller: Caller): Promise<Reply> {
    const result = await this.call(action, input, caller);
    return action.show ? action.show(result, caller) : (result as Reply);
  }

  /** For an agent. A private result that others would read goes to the owner's direct chat. */
  async tell(action: Action, input: unknown, caller: Caller): Promise<string> {
    const { run } = caller;
    const text = async (as: Caller): Promise<string> => {
      const reply = await this.reply(action, input, as);
      return typeof reply === "string" ? reply : (reply?.text ?? "");
    };
    if (run?.trust !== "owner" || action.audience || seesPrivate(caller)) return text(caller);

    const to = this.#people.directChats(run.actor ?? "")[0] ?? this.#people.ownerChat();
    const unprompted = run.priority !== "person";
    const post = (text: string): void =>
      void this.#kernel.outbox.post({ to, message: { text }, silent: true, unprompted });
    const sent = "Others read this chat, so it went to the owner's direct chat. Say so.";
    try {
      post(await text(localCaller({ ...run, to, audience: "owner" })));
    } catch (error) {
      // An error may quote private text too.
      post(`❌ ${literal(reasonIn(error, run.language ?? "en"))}`);
      throw new Error(`It failed. The reason is private. ${sent}`);
    }
    return `Done. The result is private. ${sent}`;
  }
}
