// The people and services around the gateway. They know what they sent and what is on their screens.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "../../adapters/host/sqlite/index.ts";
import { createKernel, replay } from "../../core/kernel/index.ts";
import type { Said } from "../../tests/support/chat-service.ts";
import { bash, OWNER, say, script, type World } from "../../tests/support/world.ts";
import { change, FILE_RULE, GIT_RULE } from "./changes.ts";

export const USERS = [OWNER, 102, 103, 104, 105];
export const HOOK_TOKEN = "a-token-for-the-soak";
const COMMAND = `for id in $(grep -o 'order:[a-z0-9]*' "$SPOTTER_EVENTS" | cut -d: -f2); do
  echo "$id.command" >> "$SOAK_EFFECTS"; echo "done:$id"; done; sleep 0.1`;
const hook = (name: string) => ({
  name,
  on: { webhook: name, token: "$SOAK_TOKEN" },
  gather: "0s",
});
const HOOKS = [
  { ...hook("by-command"), command: COMMAND },
  { ...hook("by-agent"), prompt: "Do it.", permissions: "full", sandbox: false },
];
const WATCHES = [FILE_RULE, GIT_RULE].map((it) => ({ ...it, gather: "0s", command: COMMAND }));
export const RULES = [...HOOKS, ...WATCHES];
/** A change that comes sooner after such a rule's run counts as its doing, and as part of a loop. */
const AFTER_ECHO = 1500;

interface Order {
  id: string;
  kind: string;
  /** A user, or a rule's name. */
  from: number | string;
  said?: Said;
  accepted: boolean;
  /** It was answered or reported before the restore. */
  isOver?: boolean;
}

const isHook = ({ from }: Order): boolean => HOOKS.some(({ name }) => name === from);
const isChange = (order: Order): boolean => typeof order.from === "string" && !isHook(order);

export class Traffic {
  readonly #world: World;
  readonly #random: () => number;
  readonly #isClaude: boolean;
  readonly #orders: Order[] = [];
  readonly #tapped = new Set<string>();
  readonly #dropped = new Set<string>();
  readonly #setAside = new Set<string>();
  #answers: string[] = [];
  #posting = false;
  #changedAt = 0;
  #isResting = true;
  taps = 0;

  constructor(world: World, random: () => number, isClaude: boolean) {
    this.#world = world;
    this.#random = random;
    this.#isClaude = isClaude;
  }

  /** Sends something new, or something old again. Whether the gateway is up is not its concern. */
  send(url: string | undefined): void {
    const open = this.#unanswered(this.#orders);
    const user = this.#pick(USERS);
    // A further message would deny an open approval, or join the real agent's turn.
    const takesTurns = this.#isClaude || user > 103;
    const waiting = open.filter(({ from }) => from === user).length;
    const old = this.#pick(this.#orders.slice(-20));
    const chance = this.#random();
    this.#change(open);
    if (chance < 0.1 && old?.said) this.#world.chat.redeliver(old.said);
    else if (chance < 0.15 && old && isHook(old)) void this.#post(old, url);
    else if (chance < 0.25 && url && !this.#posting) {
      const rule = this.#isClaude ? "by-command" : this.#pick(HOOKS).name;
      void this.#post(this.#order(rule, "tools"), url);
    } else if (waiting < (takesTurns ? 1 : 2)) {
      const kinds = user === OWNER ? ["tools", "delegate"] : ["plain", "tools"];
      const kind = this.#isClaude ? "tools" : takesTurns ? "approve" : this.#pick(kinds);
      const order = this.#order(user, kind);
      const effect = (call: string) =>
        bash(`echo ${order.id}.${call} >> "$SOAK_EFFECTS"; sleep 0.3`);
      const steps = this.#isClaude ? script(effect("a"), effect("b"), say(`done:${order.id}`)) : "";
      order.said = this.#world.chat.say(user, `order:${order.id}:${kind} ${steps}`);
      order.accepted = true;
    }
  }

  /** After a restore. The services send everything again, and none of it may run. */
  startOver(): void {
    const missing = new Set(this.missing());
    for (const order of this.#orders) {
      order.isOver = !missing.has(order.id);
      if (order.said) this.#world.chat.redeliver(order.said);
      else if (isHook(order)) order.accepted = false;
    }
  }

  /** Whether the triggers have had their first look, before which nothing is new to them. */
  isWatching(): boolean {
    const database = openDatabase(join(this.#world.home, "state/ledger.db"), { readonly: true });
    const cursors = createKernel({ database, now: Date.now, soon() {} }).records("rules.cursors");
    const isSet = WATCHES.every(({ name }) => cursors.get(name)?.value !== undefined);
    database.close();
    return isSet;
  }

  #change(open: Order[]): void {
    if (this.#isClaude || Date.now() - this.#changedAt < AFTER_ECHO) return;
    this.#changedAt = Date.now();
    const hadRest = this.#isResting;
    this.#isResting =
      !open.some(isChange) ||
      !this.missing().some((id) => open.some((it) => it.id === id && isChange(it)));
    if (!hadRest || !this.#isResting) return;
    this.#isResting = false;
    for (let count = 0; count < 4; count++) {
      const order = this.#order(this.#pick(WATCHES).name, "tools");
      change(this.#world, String(order.from), `order:${order.id}:tools`);
      order.accepted = true;
    }
  }

  /** Reads the screens, and taps what asks for it: sometimes twice. */
  react(url: string | undefined): void {
    const { chat } = this.#world;
    const shown = this.#world.shown();
    this.#answers = shown.flatMap(({ text }) => text.match(/(?<=done:)\w+/g) ?? []);
    const refused = this.#orders.find(({ accepted }) => !accepted);
    if (refused && !this.#posting) void this.#post(refused, url);
    // Two kills that both hit the sending of one letter look like that letter's doing.
    for (const notice of shown.filter(({ text }) => text.includes("was set aside."))) {
      if (!this.#setAside.has(notice.id)) chat.tap(notice.chat, notice, "Try again");
      this.#setAside.add(notice.id);
    }
    for (const message of shown.filter(({ id, buttons }) => buttons[1] && !this.#tapped.has(id))) {
      const has = (label: string) => message.buttons.some((it) => it.label === label);
      // After eight kills in a row, a run that has done nothing is no longer started unasked.
      const gaveUp = has("Retry") && message.text.includes("stopped each time");
      if (!has("Allow") && !has("Continue") && !gaveUp) continue;
      const id = /^.*Interrupted: order:(o\d+):tools/.exec(message.text)?.[1];
      // Continuing a command is asking for it to run again.
      const drops =
        /Interrupted: by-command/.test(message.text) || (id && Number(id.slice(1)) % 3 === 0);
      const label = has("Allow") ? "Allow" : gaveUp ? "Retry" : drops ? "Drop" : "Continue";
      if (id && drops) this.#dropped.add(id);
      this.#tapped.add(message.id);
      for (let taps = this.#random() < 0.3 ? 2 : 1; taps > 0; taps--, this.taps++) {
        chat.tap(message.chat, message, label);
      }
    }
  }

  /** What was accepted, and has neither its answer nor a report of its interruption on a screen. */
  missing(): string[] {
    const database = openDatabase(join(this.#world.home, "state/ledger.db"), { readonly: true });
    const { events, questions, outbox } = createKernel({ database, now: Date.now, soon() {} });
    // A report names the rule and not the event, so the ledger says which report is this event's.
    const hooks = events.table.select("source LIKE '%by-command%'");
    const isReported = ({ id }: Order): boolean =>
      hooks
        .filter(({ payload }) => JSON.stringify(payload ?? "").includes(`order:${id}:`))
        .flatMap(({ runs }) => runs.flatMap((run) => questions.of(run)))
        .flatMap((question) => outbox.showing(question.id))
        .some(({ parts }) => parts.some((part) => this.#tapped.has(part)));
    const orders = this.#unanswered(this.#orders).filter((it) => it.said || !isReported(it));
    database.close();
    const tasks = this.#effects().flatMap((it) => it.match(/^\w+(?=\.delegate)/) ?? []);
    const results = tasks.map((id) => `${id}task`).filter((id) => !this.#answers.includes(id));
    return [...orders.map(({ id }) => id), ...results];
  }

  unsent(): string[] {
    return this.#orders.filter(({ accepted }) => !accepted).map(({ id }) => id);
  }

  count(): Record<string, number> {
    const database = openDatabase(join(this.#world.home, "state/ledger.db"), { readonly: true });
    const { runs, questions } = createKernel({ database, now: Date.now, soon() {} });
    const effects = this.#effects();
    const replies = this.#world.shown().flatMap(({ text }) => (/^done:/.test(text) ? text : []));
    const counts = {
      messages: this.#orders.filter(({ said }) => said).length,
      webhooks: this.#orders.filter(isHook).length,
      files: this.#orders.filter(({ from }) => from === FILE_RULE.name).length,
      commits: this.#orders.filter(({ from }) => from === GIT_RULE.name).length,
      tasks: effects.filter((it) => it.endsWith("delegate")).length,
      approvals: questions.table.count("doc ->> 'grant' = 'spent'"),
      taps: this.taps,
      interrupted: runs.inState("interrupted").length,
      effects: effects.length,
      shownTwice: replies.length - new Set(replies).size,
      setAside: this.#setAside.size,
      lost: this.missing().length,
      repeated: effects.length - new Set(effects).size,
      differences: replay(database).differences.length,
    };
    database.close();
    return counts;
  }

  #effects(): string[] {
    const file = this.#world.env.SOAK_EFFECTS ?? "";
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  }

  #unanswered(orders: Order[]): Order[] {
    const answered = new Set(this.#answers);
    return orders.filter(
      ({ id, isOver }) => !isOver && !answered.has(id) && !this.#dropped.has(id),
    );
  }

  #order(from: Order["from"], kind: string): Order {
    const order = { id: `o${this.#orders.length}`, kind, from, accepted: false };
    this.#orders.push(order);
    return order;
  }

  async #post(order: Order, url: string | undefined): Promise<void> {
    if (!url) return;
    this.#posting = true;
    const response = await fetch(`${url}/hooks/${order.from}`, {
      method: "POST",
      headers: { authorization: `Bearer ${HOOK_TOKEN}`, "idempotency-key": order.id },
      body: `order:${order.id}:${order.kind}`,
    }).catch(() => undefined); // The gateway was killed; a sender tries again.
    order.accepted ||= response?.ok === true;
    this.#posting = false;
  }

  #pick<T>(items: T[]): T {
    return items[Math.floor(this.#random() * items.length)] as T;
  }
}
