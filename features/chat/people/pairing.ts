// The only ways in for a stranger: the one-time code, or an owner's tap. Nothing that a stranger
// writes is stored or reaches an agent.

import { randomInt } from "node:crypto";
import type { Language, Question } from "../../../core/kernel/index.ts";
import type { Channel, IncomingMessage } from "../../../core/ports/channel.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { settings as runSettings } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import { accountOf } from "./people.ts";
import { wording } from "./wording.ts";

interface Visit {
  told: boolean;
  guesses: number;
  knocks: number;
}

export const ADMISSION = "admission";
/** No 0, O, 1 or I. Eight of these are 40 bits. */
const LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
const CODE = /^(?:\/(?:pair|link|help)\s+)?([2-9A-Z]{4})[\s-]?([2-9A-Z]{4})$/i;
const HOUR = 3_600_000;
const LINK_LIFE = 600_000;
const MOST_GUESSES = 5;
const MOST_NOTED = 20;
const MOST_KNOCKING = 20;
const MOST_REMEMBERED = 1000;

function newCode(): string {
  const half = (): string => Array.from({ length: 4 }, () => LETTERS[randomInt(32)]).join("");
  return `${half()}-${half()}`;
}

function codeIn(text: string): string | undefined {
  return CODE.exec(text.normalize("NFKC").trim())?.slice(1).join("-").toUpperCase();
}

export class Pairing {
  readonly #base: ChatBase;
  readonly #pairing;
  readonly #links = new Map<string, { account: string; until: number }>();
  /** What each stranger has done in this hour. */
  readonly #visits = new Map<string, Visit>();
  #hour = 0;

  constructor(base: ChatBase) {
    this.#base = base;
    this.#pairing = base.kernel.records<string>("pairing");
  }

  /** There is one only while no owner can be reached by chat. */
  pairingCode(): string | undefined {
    if (this.#base.people.owners().length > 0) return undefined;
    return this.#pairing.get("code") ?? this.#pairing.set("code", newCode());
  }

  linkCode(account: string): string {
    const fresh = newCode();
    this.#links.set(fresh, { account, until: this.#base.kernel.now() + LINK_LIFE });
    return fresh;
  }

  /** Joins the account to the person who asked for the code. Gives that person's account. */
  link(account: string, text: string): string | undefined {
    const { kernel, people } = this.#base;
    const given = codeIn(text) ?? "";
    const link = this.#links.get(given);
    if (!link || link.until < kernel.now() || link.account === account) return undefined;
    const role = people.get(account)?.role;
    if (role === "owner" && people.get(link.account)?.role !== role) return undefined;
    this.#links.delete(given);
    for (const other of people.accounts()) {
      if (people.known(other).linkedTo === account)
        people.update(other, { linkedTo: link.account });
    }
    people.update(account, { linkedTo: link.account });
    return link.account;
  }

  async knock(channel: Channel, message: IncomingMessage): Promise<void> {
    const { kernel, people } = this.#base;
    const account = accountOf(channel.name, message.from);
    const visit = this.#visit(account);
    if (!visit || people.known(account).role === "ignored") return;
    const usual = this.pairingCode() ? people.usualLanguage(channel.name) : people.ownerLanguage();
    const language = message.from.language ?? usual;
    const tell = (text: string): void =>
      void kernel.outbox.post({ to: message.at, message: { text }, replyTo: message.id });

    const isGuess = codeIn(message.text) !== undefined && visit.guesses++ < MOST_GUESSES;
    if (isGuess && kernel.transaction(() => this.#unlock(account, message))) return;
    if (visit.knocks++ < MOST_NOTED) this.#note(account, message, "its sender was not admitted");
    if (isGuess && this.pairingCode()) return tell(wording[language].wrongCode);
    if (visit.told) return;
    visit.told = true;
    if (this.pairingCode()) return tell(wording[language].pair(code(message.from.id)));
    // Without the name, the owner still sees the id.
    const { from } =
      (await channel.expand?.({ ...message, quoted: undefined }).catch(() => {})) ?? message;
    kernel.transaction(() => {
      if (this.#askOwner(account, from.name, language)) tell(wording[language].asked);
    });
  }

  answered({ data, answer }: Question): void {
    const { people } = this.#base;
    const { account, ...known } = data as { account: string; name: string; language: Language };
    const choice = answer?.option as "member" | "guest" | "mine" | "ignored";
    people.update(account, {
      ...known,
      ...(choice === "mine" ? { linkedTo: answer?.by } : { role: choice, linkedTo: undefined }),
    });
    if (choice !== "ignored") this.#welcome(account);
  }

  /** Welcomes an account that has not been welcomed yet. */
  greet(account: string): void {
    if (!this.#base.people.known(account).welcomed) this.#welcome(account);
  }

  #welcome(account: string): void {
    const { kernel, people, channels, home, settings } = this.#base;
    const { SPOTTER_PERMISSIONS: permissions } = settings(runSettings);
    const { role = "guest", language = "en" } = people.get(account) ?? {};
    const words = wording[language];
    const text = {
      owner: words.welcome(code(home.workspace), code(permissions), words.permissions[permissions]),
      member: words.welcomeMember,
      guest: words.welcomeGuest,
    }[role];
    people.update(account, { welcomed: true });
    const to = people.chatOf(account);
    const note = channels.get(to.channel)?.commandNote?.[language];
    kernel.outbox.post({ to, message: { text: note ? `${text}\n\n${note}` : text } });
  }

  #unlock(account: string, message: IncomingMessage): boolean {
    const { kernel, people } = this.#base;
    if (codeIn(message.text) === this.pairingCode()) {
      this.#pairing.delete("code");
      people.update(account, { role: "owner" });
    } else if (!this.link(account, message.text)) return false;
    people.meet(message);
    for (const { id } of kernel.questions.withKey(ADMISSION, account))
      kernel.questions.withdraw(id);
    this.#note(account, message, "its code admitted the sender");
    this.#welcome(account);
    return true;
  }

  /** Keeps only its key. Delivered again once its sender is in, it must not pass for an order. */
  #note(actor: string, { at, key }: IncomingMessage, outcome: string): void {
    const { kernel } = this.#base;
    const draft = { source: at.channel, key, actor, type: "chat.knock", inbox: true };
    kernel.transaction(() => {
      const { id, duplicate } = kernel.events.record({ ...draft, trust: "outside" });
      if (!duplicate) kernel.events.settle(id, { outcome });
    });
  }

  #askOwner(account: string, name: string, language: Language): boolean {
    const { kernel, people } = this.#base;
    const open = kernel.questions.open().filter(({ kind }) => kind === ADMISSION);
    if (open.length >= MOST_KNOCKING) return false;
    const words = wording[people.ownerLanguage()];
    kernel.questions.ask({
      kind: ADMISSION,
      key: account,
      lane: ADMISSION,
      to: people.reach(undefined),
      text: words.knocks(literal(excerpt(name, 40)), code(account)),
      options: (["member", "guest", "mine", "ignored"] as const).map((id) => ({
        id,
        label: words.choices[id],
      })),
      destructive: true,
      language: people.ownerLanguage(),
      data: { account, name: excerpt(name, 40), language },
    });
    return true;
  }

  #visit(account: string): Visit | undefined {
    const hour = Math.floor(this.#base.kernel.now() / HOUR);
    if (hour !== this.#hour) this.#visits.clear();
    this.#hour = hour;
    if (!this.#visits.has(account) && this.#visits.size < MOST_REMEMBERED) {
      this.#visits.set(account, { told: false, guesses: 0, knocks: 0 });
    }
    return this.#visits.get(account);
  }
}
