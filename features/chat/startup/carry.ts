// What a restored ledger takes over from the one that it replaces. The world has not gone back
// with it: services may repeat what they sent since, and buttons in the chat name later numbers.
import type { Database, EventDraft, Kernel } from "../../../core/kernel/index.ts";

const NUMBERED = ["events", "runs", "questions", "letters"] as const;

export interface Present {
  /** All that came from outside. Its time cannot tell what the backup lacks: clocks are set back. */
  events: EventDraft[];
  /** The highest numbers that were given out. */
  numbers: Record<(typeof NUMBERED)[number], number>;
  counters: [string, number][];
  cursors: [string, { identity: string; value?: { until?: number } }][];
  standings: [string, { version?: string; gate?: unknown }][];
}

/** It only reads, so the ledger may be of any format. */
export function readPresent(database: Database): Present {
  const records = <T>(collection: string): [string, T][] => {
    const rows = database.prepare("SELECT doc FROM records WHERE collection = ?").all(collection);
    const parsed = (rows as { doc: string }[]).map(({ doc }) => JSON.parse(doc));
    return parsed.map(({ key, value }) => [key, value]);
  };
  const highest = database.prepare("SELECT max(subject) AS id FROM entries WHERE noun = ?");
  const numbers = NUMBERED.map((noun) => [noun, (highest.get(noun) as { id: number }).id ?? 0]);
  // The keys of Spotter's own events are its own numbers, which no service sends again.
  const events = database.prepare(`
    SELECT source, key, doc ->> 'type' AS type, doc ->> 'trust' AS trust FROM events
    WHERE source NOT IN ('spotter', 'tasks') AND source NOT LIKE 'gate:%'`);
  return {
    events: events.all() as EventDraft[],
    numbers: Object.fromEntries(numbers),
    counters: records("counters"),
    cursors: records("rules.cursors"),
    standings: records("rules"),
  };
}

/** In a transaction. The events are left in the inbox, for the caller to settle. */
export function carryOver(kernel: Kernel, present: Present): void {
  const { events, runs, questions, outbox, records } = kernel;
  const tables = { events, runs, questions, letters: outbox };
  for (const noun of NUMBERED) tables[noun].table.numberAfter(present.numbers[noun]);
  const counters = records<number>("counters");
  for (const [name, count] of present.counters) {
    counters.set(name, Math.max(count, counters.get(name) ?? 0));
  }
  for (const event of present.events) events.record({ ...event, inbox: true });

  // The keys of old ticks expire, so a schedule goes on from where it was.
  const cursors = records<Present["cursors"][number][1]>("rules.cursors");
  for (const [name, cursor] of present.cursors) {
    const own = cursors.get(name);
    const isAhead = (cursor.value?.until ?? 0) > (own?.value?.until ?? Infinity);
    if (own?.identity === cursor.identity && isAhead) cursors.set(name, cursor);
  }
  // A gate has told of what it saw since.
  const standings = records<Present["standings"][number][1]>("rules");
  for (const [name, { version, gate }] of present.standings) {
    const own = standings.get(name);
    if (own && gate && own.version === version) standings.set(name, { ...own, gate });
  }
}
