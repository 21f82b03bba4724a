// For a service that keeps its chats' history. Each connection first stores what was written since
// the cursor, and live updates wait for that. The cursor moves only past what is stored or not for
// the bot, and by the service's clock; what cannot be read is told as a gap.
import type { Address } from "../../core/kernel/index.ts";
import type { ChannelHost, Incoming, Received } from "../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../core/ports/log.ts";
import { reasonFrom } from "../../core/ports/reason.ts";
import { createLock } from "../../core/system/lock.ts";
import { CallFailure } from "./failure.ts";
import type { Line } from "./line.ts";
import { backoff, pause } from "./reconnect.ts";

/** For each chat or thread. */
export const MOST_MISSED = 1000;
const TRIES = 4;
const LONGEST_WAIT = 60_000;
const SAVE_EVERY = 3_600_000;

export interface Update {
  /** A message's place in the order of all chats' messages. Taps and edits have none. */
  position?: bigint;
  /** Unset: it is not for the bot. */
  incoming?: Incoming;
}

export interface Reading {
  since: bigint;
  found(update: Update): void;
  /** Makes a call, and again while its failure may pass. */
  patiently<Result>(call: () => Promise<Result>): Promise<Result>;
  /** Reads one place. If that fails, the person is told and the other places are still read. */
  within(at: Address | undefined, read: () => Promise<void>): Promise<void>;
}

export interface History {
  positionAt(time: number): bigint;
  timeOf(position: bigint): number;
  read(reading: Reading): Promise<void>;
}

export interface Cursor {
  /** To be called for each new connection, before its first `take`. */
  catchUp(line: Line): void;
  /** Resolves once the update is stored; to nothing if the channel stopped first. */
  take(line: Line, update: Update): Promise<Received | undefined>;
}

export function createCursor(host: ChannelHost, history: History, log: Log): Cursor {
  const inOrder = createLock();
  const kept = host.remembered.get("cursor") as string | undefined;
  let cursor = kept ? BigInt(kept) : undefined;
  let savedAt = 0;
  /** What is written while the history is read comes both ways. */
  let caughtUp = new Set<Update["position"]>();

  function save(): void {
    try {
      host.remembered.set("cursor", String(cursor));
      savedAt = Date.now();
    } catch (error) {
      // With an older cursor more is read again, and the keys tell the repeats.
      log.warn("A channel's cursor was not saved.", { reason: reasonOf(error) });
    }
  }

  async function store(line: Line, { position, incoming }: Update): Promise<Received | undefined> {
    if (line.signal.aborted) return undefined;
    const received = incoming ? await line.store(incoming) : {};
    if (!received || !position || position <= (cursor ?? 0n)) return received;
    cursor = position;
    if (incoming || Date.now() - savedAt > SAVE_EVERY) save();
    return received;
  }

  async function readSince(since: bigint, line: Line): Promise<void> {
    const missed: Update[] = [];
    const began = history.positionAt(Date.now());
    const reading: Reading = {
      since,
      found: (update) => void ((update.position ?? 0n) > since && missed.push(update)),
      async patiently(call) {
        for (let tries = 1; ; tries++) {
          line.signal.throwIfAborted();
          try {
            return await call();
          } catch (error) {
            const mayPass = error instanceof CallFailure && error.kind === "passing";
            if (!mayPass || tries === TRIES) throw error;
            await pause(Math.min(error.waitMs ?? backoff(tries), LONGEST_WAIT), line.signal);
          }
        }
      },
      within: (at, read) =>
        read().catch(async (error) => {
          const key = ["gap", since, at?.chat, at?.thread].join(":");
          const span = { since: history.timeOf(since), until: Date.now() };
          await line.store({ kind: "gap", key, at, ...span, ...reasonFrom(error) });
        }),
    };
    await reading.within(undefined, () => history.read(reading));
    missed.sort((one, other) => Number((one.position ?? 0n) - (other.position ?? 0n)));
    // A chat that was read early may have had news since, so what is newer moves no cursor.
    for (const { position = 0n, incoming } of missed)
      await store(line, position > began ? { incoming } : { position, incoming });
    if (!line.signal.aborted) caughtUp = new Set(missed.map(({ position }) => position));
  }

  return {
    catchUp: (line) =>
      void inOrder(async () => {
        if (cursor !== undefined) return readSince(cursor, line);
        // What was written before the first start was not written to Spotter.
        cursor = history.positionAt(Date.now());
        save();
      }),
    take: (line, update) =>
      inOrder(() => (caughtUp.has(update.position) ? {} : store(line, update))),
  };
}

/** The latest entries of a small map, which outlive the process once `keepIn` has been called. */
export class Recent {
  #entries = new Map<string, string>();
  #store: ChannelHost["remembered"] | undefined;

  constructor(
    private readonly name: string,
    private readonly most: number,
  ) {}

  keepIn(store: ChannelHost["remembered"]): void {
    this.#store = store;
    const kept = (store.get(this.name) ?? []) as [string, string][];
    this.#entries = new Map([...kept, ...this.#entries]);
  }

  get entries(): ReadonlyMap<string, string> {
    return this.#entries;
  }

  set(key: string, value: string): void {
    if (this.#entries.get(key) === value) return;
    this.#entries = new Map([...this.#entries.set(key, value)].slice(-this.most));
    try {
      this.#store?.set(this.name, [...this.#entries]);
    } catch {
      // A full disk is reported when the message is stored, and the next entry saves this one too.
    }
  }
}
