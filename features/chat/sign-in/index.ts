// Signs an agent in from the chat. The code is taken from its message before that is stored, and
// goes only to the agent's own sign-in. One that comes late or twice is not stored either.
import { setTimeout as sleep } from "node:timers/promises";
import { type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import type { Address, Language, Message } from "../../../core/kernel/index.ts";
import type { SignIn } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import type { Person } from "../../../core/ports/people.ts";
import { code, excerpt, literal, translated } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import { codeIn, withoutCodes } from "./codes.ts";
import { wording } from "./wording.ts";

interface Open {
  account: string;
  signIn: SignIn;
  cancel: AbortController;
}

const MINUTES = 10;
const LINK_MS = 30_000;

export function addSignIn(base: ChatBase): void {
  const { kernel, actions, conversations, runs, secrets, log } = base;
  let open: Open | undefined;

  const withButton = (text: string, language: Language): Message => ({
    text,
    buttons: [[{ label: wording[language].again, command: "/login" }]],
  });
  const failed = (reason: string, language: Language): Message =>
    withButton(wording[language].failed(literal(excerpt(secrets.mask(reason), 400))), language);

  async function conclude(mine: Open, to: Address, language: Language): Promise<void> {
    const words = wording[language];
    const timer = setTimeout(() => mine.cancel.abort(), MINUTES * 60_000).unref();
    const failure = await mine.signIn.failure;
    clearTimeout(timer);
    if (open !== mine) return;
    open = undefined;
    const post = (message: Message): void => void kernel.outbox.post({ to, message });
    if (mine.cancel.signal.aborted) return post(withButton(words.expired, language));
    if (failure) return post(failed(failure, language));
    // A warm process may still hold the old sign-in.
    runs.runner.renew();
    post({ text: runs.runner.probe({ overBudget: false }) ? words.resumed : words.done });
  }

  function close(): void {
    open?.cancel.abort();
    open = undefined;
  }

  async function begin({ conversation, person, at, language, event }: ChatContext): Promise<Reply> {
    const words = wording[language];
    const work = conversations.work(conversation, "");
    const isDirect = (event?.payload as IncomingMessage | undefined)?.direct !== false;
    if (!isDirect || !seesPrivate(work)) return words.onlyDirect;
    const setup = runs.profiles.setup(work);
    const agent = await runs.profiles.agent(setup);
    const isElsewhere = ["ssh", "wrapper"].includes(setup.profile.place?.kind ?? "");
    if (!agent.signIn || isElsewhere) return words.unable(literal(setup.name));

    close();
    const cancel = new AbortController();
    const signIn = agent.signIn(setup.profile, cancel.signal);
    const mine = { account: person.account, signIn, cancel };
    open = mine;
    const link = await Promise.race([signIn.link, sleep(LINK_MS, undefined, { ref: false })]);
    if (!link) {
      if (open === mine) close();
      return failed((await signIn.failure) ?? words.noLink, language);
    }
    conclude(mine, at, language).catch((error) => log.error("A sign-in went untold", { error }));
    const warning = signIn.overriddenBy && words.overridden(code(signIn.overriddenBy));
    return [words.link(link, MINUTES), warning].filter(Boolean).join("\n\n");
  }

  function take(message: IncomingMessage, person: Person): { reply?: Message } | undefined {
    const { account, language, role } = person;
    const { quoted } = message;
    // Anyone's reply to the code's own message brings the code again.
    if (quoted?.text) {
      const rest = withoutCodes(quoted.text);
      quoted.text = secrets.holds(rest) ? secrets.mask(rest) : rest;
    }
    if (role !== "owner") return undefined;
    const awaited = open?.account === account && message.direct ? open.signIn : undefined;
    const text = [message.text, message.forwarded].filter(Boolean).join("\n").trim();
    const found = codeIn(text, awaited !== undefined);
    if (!found) return undefined;
    // The part after the `#` is also in the link.
    secrets.add(/^[\w-]{16,}/.exec(found)?.[0] ?? "");
    if (!awaited) return { reply: withButton(wording[language].unexpected, language) };
    return awaited.enter(found) ? {} : { reply: { text: wording[language].partial } };
  }

  base.hooks.secret.add("sign-in", take);
  base.lifecycle.push({ stop: close });
  actions.add({
    name: "login",
    about: translated(wording, "about"),
    who: ["owner"],
    audience: "others",
    chat: {},
    run: (_args, caller) => begin(inChat(caller)),
  });
}
