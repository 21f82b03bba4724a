// Reads the ledger's new entries after each step, with a fold of its own, and holds them against what
// was done to the world and what is on the screens.
import { createKernel, hasEnded, type Run, replay } from "../../../../core/kernel/index.ts";
import { OWNER, TICK_MS } from "./gateway.ts";
import type { Ground } from "./ground.ts";
import type { People } from "./people.ts";
import type { Service } from "./service.ts";

const HOUR = 3_600_000;
const ENDS = ["done", "failed", "stopped", "interrupted"];

export class Guarantees {
  readonly #ground: Ground;
  readonly #service: Service;
  readonly #ledger;
  /** The rows that can still change. */
  readonly #open = {
    runs: new Map(),
    questions: new Map(),
    letters: new Map(),
    records: new Map(),
  };
  #seq = 0;
  #oldTasks = 0;

  constructor(ground: Ground, service: Service) {
    this.#ground = ground;
    this.#service = service;
    this.#ledger = createKernel({ database: ground.disk.real, now: ground.clock.now, soon() {} });
  }

  afterStep(): void {
    const entries = this.#ground.disk.sql("SELECT * FROM entries WHERE seq > ?").all(this.#seq);
    for (const { seq, at, noun, kind, subject: id, data } of entries) {
      this.#seq = seq;
      const rows = this.#open[noun];
      if (!rows) continue;
      const [before, change] = [rows.get(id), JSON.parse(data)];
      const row = { ...before, ...change, id };
      rows.set(id, row);
      if (noun === "runs" && change.state) this.#runMoved(row, before, at);
      if (noun === "questions") this.#questionChanged(row, before, change);
      if (noun === "letters" && change.state) this.#letterMoved(row);
      if (noun === "records" && (kind === "removed" || row.collection !== "breakers"))
        rows.delete(id);
    }
  }

  /** After pruning, which may take the newest entries, and writes no new ones. */
  rewind(): void {
    this.#seq = Math.min(
      this.#seq,
      this.#ground.disk.sql("SELECT max(seq) AS seq FROM entries").get().seq,
    );
  }

  /** After a restore, in which all that was open has ended, but for its letters. */
  skipPast(): void {
    this.#seq = Infinity;
    this.rewind();
    const { outbox, records } = this.#ledger;
    for (const letter of outbox.inState("pending")) this.#open.letters.set(letter.id, letter);
    this.#oldTasks = records("counters").get("tasks") ?? 0;
  }

  /** What is still under way. */
  unfinished(): string[] {
    const { runs, questions, outbox, events, records } = this.#ledger;
    const served = records("rules.cursors").get("ticks")?.value.until ?? 0;
    return [
      ...(served < this.#ground.clock.now() - 2 * TICK_MS ? ["the schedule is behind"] : []),
      ...runs
        .open()
        .filter(({ rule }) => rule?.name !== "ticks")
        .map(({ id, state }) => `run ${id} is ${state}`),
      ...questions.open().map(({ id }) => `question ${id} is open`),
      ...outbox.inState("pending").map(({ id }) => `letter ${id} is pending`),
      ...events.inbox().map(({ key }) => `${key} is in the inbox`),
      ...records("tasks")
        .values()
        .map(({ id }) => `task ${id} is open`),
      ...records("live")
        .entries()
        .map(([key]) => `the progress of ${key} is standing`),
      ...this.#service.unacknowledged.map(({ key }) => `${key} is not acknowledged`),
    ];
  }

  /** Once all is quiet: every order and event has its answer, or an end that was chosen or told. */
  atRest({ orders, events: emitted }: People): void {
    const ground = this.#ground;
    const { runs, events, records } = this.#ledger;
    const said = [...this.#service.screen.values()].filter(({ isLive }) => !isLive);
    const answered = new Set(said.flatMap(({ text }) => text.match(/(?<=done:)\w+/g) ?? []));
    for (const key of [...orders, ...emitted]) {
      const stored = events.table.select("key = ?", key);
      ground.require(stored.length === 1, `${key} is stored ${stored.length} times`);
      if (stored[0]?.outcome?.startsWith("question")) continue;
      const run = runs.get(stored[0]?.runs.at(-1) ?? 0);
      ground.require(run, `${key} started nothing: ${stored[0]?.outcome}`);
      if (run && this.#last(run).state === "done") {
        ground.require(answered.has(key), `the answer to ${key} is on no screen`);
        ground.count("answered");
      }
    }
    for (const { id, origin } of records("tasks.ended").values()) {
      if (id <= this.#oldTasks) continue;
      const reports = runs
        .recent({ parent: origin.parent }, 100)
        .filter(({ labels }) => !labels?.step);
      const own = reports.filter((run) => !run.continues && run.prompt.includes(`**${id}**`));
      ground.require(own.length === 1, `task ${id} was reported ${own.length} times`);
      ground.count("tasks");
    }
    ground.require(replay(ground.disk.real).differences.length === 0, "the replay differs");
    for (const query of ground.disk.scans())
      ground.require(false, `this reads every row: ${query}`);
  }

  #last(run: Run): Run {
    const { runs } = this.#ledger;
    const next = run.joined ? runs.get(run.joined) : runs.recent({ continues: run.id }, 1)[0];
    return next ? this.#last(next) : run;
  }

  #runMoved(run, before, at: number): void {
    const ground = this.#ground;
    const { runs, records } = this.#open;
    const name = `run ${run.id}`;
    ground.require(run.lane, `${name} moved after its end`);
    if (run.state === "held") ground.count(`held: ${run.hold}`);
    if (ENDS.includes(run.state)) {
      runs.delete(run.id);
      return this.#runEnded(this.#ledger.runs.get(run.id));
    }
    if (run.state !== "running" || before.state !== "queued") return;
    for (const other of [...runs.values()].filter((it) => it.lane === run.lane && it !== run)) {
      const isUnderWay = other.state === "running" || (other.state === "waiting" && !other.aside);
      ground.require(!isUnderWay, `${name} began beside run ${other.id}`);
      ground.require(other.state !== "queued" || other.id > run.id, `${name} overtook ${other.id}`);
    }
    ground.require(run.priority !== "person" || at - run.orderedAt <= HOUR, `${name} was stale`);
    const isSpent = [...records.values()].some(({ value }) => value.until > at);
    ground.require(run.kind !== "agent" || !isSpent, `${name} began on a spent quota`);
  }

  #runEnded(run: Run): void {
    const { runs, questions, outbox } = this.#ledger;
    const ground = this.#ground;
    if (run.attempts > 0 && run.state !== "stopped") {
      const end = this.#ledger.events.find("spotter", `run:${run.id}`);
      ground.require(end?.cause === run.id, `the end of run ${run.id} was taken for a repeat`);
    }
    ground.count(run.joined ? "joined" : run.state);
    const isTold =
      run.state === "interrupted"
        ? questions.of(run.id).some(({ kind }) => kind === "interrupted") ||
          runs.recent({ continues: run.id }).length > 0
        : run.state === "stopped" ||
          run.labels?.step ||
          (run.state === "done" && run.rule?.name === "ticks") ||
          outbox.of(run.id).length > 0;
    ground.require(hasEnded(run) && isTold, `run ${run.id} is ${run.state} in silence`);
  }

  #questionChanged(question, before, change): void {
    const ground = this.#ground;
    const name = `question ${question.id}`;
    if (before && change.state) ground.require(before.state === "open", `${name} closed twice`);
    if (change.grant === "spent")
      ground.require(before.grant === "unused", `${name} granted twice`);
    if (change.grant === "spent") ground.count("grants");
    if (!change.answer) return;
    const { by, option } = change.answer;
    const isEntitled = by === `chat:${OWNER}` || by === question.audience || option === "deny";
    ground.require(isEntitled, `${name} was answered by ${by}`);
  }

  #letterMoved(letter): void {
    const { letters } = this.#open;
    const name = `letter ${letter.id}`;
    if (letter.state === "pending") return;
    letters.delete(letter.id);
    this.#ground.require(letter.to && letter.state !== "failed", `${name} failed, or left twice`);
    if (letter.state !== "sent") return;
    const isFirst = [...letters.values()].every(
      ({ id, to }) => id > letter.id || to.chat !== letter.to.chat,
    );
    this.#ground.require(isFirst, `${name} overtook another`);
    this.#ground.require(this.#service.screen.has(letter.parts[0]), `${name} is on no screen`);
  }
}
