// What the channel keeps across restarts. Each write is a ledger entry, so counts and cursors are
// written in steps: one that lags only means that a few stored messages are offered again.
import type { Address } from "../../../core/kernel/index.ts";
import type { ChannelHost, Sender } from "../../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";

/** A chat or a thread whose history is read after an outage. */
export interface Place {
  /** Feishu's id of the chat. */
  chat: string;
  /** Feishu's id of the thread. */
  thread?: string;
  at: Address;
  /** Every message up to this time has been stored. */
  cursor: number;
  /** When the bot was last spoken to here. */
  usedAt: number;
  /** Someone who is let in has written here. */
  admitted?: boolean;
  /** The missing scope for its history has been reported. */
  warned?: boolean;
}

interface Menu {
  /** The commands that Spotter made. */
  names: string[];
  /** The last menu that Feishu took whole. */
  published?: string;
}

/** Each place costs one call at every reconnect. */
export const MOST_PLACES = 20;
const CURSOR_STEP_MS = 600_000;
const CALL_STEP = 25;

export const isDirect = (at: Address): boolean => at.chat.startsWith("ou_");
const weightOf = ({ at, thread, admitted }: Place): number =>
  (admitted ? 2 : 0) + (isDirect(at) && !thread ? 1 : 0);
/** Feishu's month is China's. */
const thisMonth = (): string => new Date(Date.now() + 8 * 3_600_000).toISOString().slice(0, 7);

export class Memory {
  readonly #appId: string;
  readonly #log: Log;
  #store: ChannelHost["remembered"] | undefined;
  /** Values that the store does not have yet. */
  readonly #unsaved = new Map<string, unknown>();

  constructor(appId: string, log: Log) {
    this.#appId = appId;
    this.#log = log;
  }

  /** Adds what was learned by sending before the channel started. */
  attach(store: ChannelHost["remembered"]): void {
    if (this.#store) {
      this.#store = store;
      return;
    }
    const [calls, places] = [this.calls, this.places];
    this.#unsaved.delete("calls");
    this.#unsaved.delete("places");
    this.#store = store;
    if (calls > 0) this.countCalls(calls);
    for (const place of places) if (!this.find(place)) this.use(place);
    this.save();
  }

  save(only?: string): void {
    if (!this.#store) return;
    for (const [key, value] of this.#unsaved) {
      if (only && key !== only) continue;
      try {
        // Ids mean nothing to another app, so each app has its own keys.
        this.#store.set(`${this.#appId}/${key}`, value);
        this.#unsaved.delete(key);
      } catch (error) {
        // A full disk must not stop the message that says so. The value is saved next time.
        this.#log.warn("Feishu's bookkeeping was not saved", { key, reason: reasonOf(error) });
      }
    }
  }

  #saved<Value>(key: string): Value | undefined {
    return (this.#store?.get(`${this.#appId}/${key}`) ?? undefined) as Value | undefined;
  }

  #get<Value>(key: string): Value | undefined {
    return (this.#unsaved.get(key) as Value | undefined) ?? this.#saved(key);
  }

  #set(key: string, value: unknown, isDue = true): void {
    this.#unsaved.set(key, value);
    if (isDue) this.save(key);
  }

  get botId(): string | undefined {
    return this.#get("bot");
  }

  set botId(id: string) {
    this.#set("bot", id);
  }

  /** Each id by which a mention can name the bot. */
  get botIds(): string[] {
    return [this.#appId, ...(this.botId ? [this.botId] : [])];
  }

  get menu(): Menu {
    return this.#get("menu") ?? { names: [] };
  }

  set menu(menu: Menu) {
    this.#set("menu", menu);
  }

  sender(id: string): Sender {
    return { id, name: this.#get<string>(`name/${id}`) ?? id };
  }

  name(id: string, name: string): void {
    this.#set(`name/${id}`, name);
  }

  /** API calls made this month. */
  get calls(): number {
    return this.#get<Record<string, number>>("calls")?.[thisMonth()] ?? 0;
  }

  countCalls(count: number): void {
    const calls = this.calls + count;
    this.#set("calls", { [thisMonth()]: calls }, calls % CALL_STEP === 0);
  }

  /** A tap names only Feishu's id of the chat, but a direct chat's address is its person. */
  addressOf(chat: string): Address {
    return { channel: "feishu", chat: this.#get<string>(`person/${chat}`) ?? chat };
  }

  wroteTo(person: string, chat: string, time: number): void {
    if (this.addressOf(chat).chat !== person) this.#set(`person/${chat}`, person);
    if (this.find({ chat })) return;
    this.use({ chat, at: { channel: "feishu", chat: person }, cursor: time, usedAt: time });
  }

  get places(): Place[] {
    return this.#get<Place[]>("places") ?? [];
  }

  /** When the bot was last connected. Kept only from when a place that is let in had no room. */
  get presentAt(): number | undefined {
    return this.#get("presentAt");
  }

  set presentAt(time: number | undefined) {
    this.#set("presentAt", time ?? null);
  }

  find({ chat, thread }: Pick<Place, "chat" | "thread">, among = this.places): Place | undefined {
    return among.find((place) => place.chat === chat && place.thread === thread);
  }

  /** Feishu's id of the known thread that begins with this message. */
  threadFrom(chat: string, root: string | undefined): string | undefined {
    return this.places.find((it) => root && it.chat === chat && it.at.thread === root)?.thread;
  }

  /** Adds or replaces a place. When there are too many, the weightiest and most recent stay. */
  use(place: Place): void {
    const places = [place, ...this.#without(place)].sort(
      (a, b) => weightOf(b) - weightOf(a) || b.usedAt - a.usedAt,
    );
    if (places.splice(MOST_PLACES).some(({ admitted }) => admitted)) this.presentAt ??= Date.now();
    const saved = this.find(place, this.#saved<Place[]>("places") ?? []);
    const isDue = saved
      ? saved.warned !== place.warned ||
        saved.admitted !== place.admitted ||
        place.cursor - saved.cursor > CURSOR_STEP_MS
      : places.includes(place);
    this.#set("places", places, isDue);
  }

  forget(place: Place): void {
    this.#set("places", this.#without(place));
  }

  #without({ chat, thread }: Place): Place[] {
    return this.places.filter((place) => place.chat !== chat || place.thread !== thread);
  }
}
