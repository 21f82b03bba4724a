// Letters leave in order for each chat. One is done only after the service accepted every part,
// and a part that was accepted is not sent again.
import type { Ledger } from "./ledger.ts";
import type { Address, Letter, LetterDraft } from "./nouns.ts";
import { Table } from "./table.ts";

const FIRST_WAIT = 500;
const LONGEST_WAIT = 60_000;

export function chatOf({ channel, chat }: Address): string {
  return `${channel}:${chat}`;
}

export class Outbox {
  readonly table: Table<Letter>;
  readonly #ledger: Ledger;

  constructor(ledger: Ledger) {
    this.table = new Table(ledger, "letters", ["message"]);
    this.#ledger = ledger;
  }

  post(draft: LetterDraft): Letter {
    const fresh = { createdAt: this.#ledger.now(), attempts: 0, notBefore: 0, parts: [] };
    return this.table.insert("posted", { ...draft, ...fresh, state: "pending" });
  }

  /** The next letter of each chat, whether or not its time has come. */
  heads(): Letter[] {
    const first = "SELECT min(id) FROM letters WHERE state = 'pending' GROUP BY chat";
    return this.table.select(`id IN (${first})`);
  }

  isPending(to: Address): boolean {
    return this.table.count("state = 'pending' AND chat = ?", chatOf(to)) > 0;
  }

  /** The service accepted the next part, as `message`. */
  accepted(id: number, message: string, { last }: { last: boolean }): Letter {
    const parts = [...this.table.require(id).parts, message];
    const done = last ? { state: "sent" as const, error: undefined } : {};
    return this.table.update(id, last ? "sent" : "progressed", { parts, ...done });
  }

  /** Tries again after the wait that the service named, or a growing one. */
  postpone(id: number, error: string, waitMs?: number): Letter {
    const attempts = this.table.require(id).attempts + 1;
    const wait = waitMs ?? Math.min(FIRST_WAIT * 2 ** (attempts - 1), LONGEST_WAIT);
    const triedAt = this.#ledger.now();
    const notBefore = triedAt + wait;
    return this.table.update(id, "postponed", { attempts, triedAt, notBefore, error });
  }

  fail(id: number, error: string): Letter {
    return this.table.update(id, "failed", { state: "failed", error });
  }

  /** Takes a letter out of its chat's order, until it is released or folded. */
  hold(id: number): Letter {
    return this.table.update(id, "held", { state: "held" });
  }

  /** Puts a held or failed letter back in line. Quiet hours do not hold it again. */
  release(id: number): Letter {
    return this.table.update(id, "released", { state: "pending", notBefore: 0, unprompted: false });
  }

  /** The letter need not go: a digest or a later state says the same. */
  fold(id: number): Letter {
    return this.table.update(id, "folded", { state: "folded" });
  }

  get(id: number): Letter | undefined {
    return this.table.get(id);
  }

  /** Oldest first. */
  inState(state: "pending" | "held" | "failed"): Letter[] {
    return this.table.select("state = ? ORDER BY +id", state);
  }

  count(state: "pending" | "held" | "failed"): number {
    return this.table.count("state = ?", state);
  }

  of(run: number): Letter[] {
    return this.table.select("run = ? ORDER BY id", run);
  }

  /** The letters that first showed a question. */
  showing(question: number): Letter[] {
    return this.table.select("question = ? AND doc ->> 'updates' IS NULL ORDER BY id", question);
  }

  /** The last messages on screen in a chat, newest first. */
  recent(at: Address, limit: number): Letter[] {
    const newest = "state = 'sent' AND chat = ? AND doc ->> 'updates' IS NULL ORDER BY id DESC";
    return this.table.select(`${newest} LIMIT ?`, chatOf(at), limit);
  }

  /** Where the ledger stands now, for `sentSince`. */
  position(): number {
    const query = "SELECT coalesce(max(seq), 0) AS seq FROM entries";
    return (this.#ledger.sql(query).get() as { seq: number }).seq;
  }

  /** Those of a chat's last messages that were sent after that position, oldest first. */
  sentSince(at: Address, position: number, limit: number): Letter[] {
    const last = `SELECT id FROM letters WHERE state = 'sent' AND chat = ?
      AND doc ->> 'updates' IS NULL ORDER BY id DESC LIMIT ?`;
    const later = `SELECT 1 FROM entries INDEXED BY entries_by_subject
      WHERE noun = 'letters' AND subject = letters.id AND kind = 'sent' AND seq > ?`;
    const condition = `id IN (${last}) AND EXISTS (${later}) ORDER BY id`;
    return this.table.select(condition, chatOf(at), limit, position);
  }

  /** The letter behind a message on screen. */
  shownAs(at: Address, message: string): Letter | undefined {
    const letter = "SELECT letter FROM shown WHERE chat = ? AND message = ?";
    return this.table.select(`id = (${letter})`, chatOf(at), message)[0];
  }
}
