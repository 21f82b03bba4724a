// Takes a turn back or puts it back, once the person has agreed to what may be lost by that.

import { hasEnded, type Kernel, type Message, type Run } from "../../../core/kernel/index.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { excerpt, fill } from "../../../core/ports/wording.ts";
import { isWithin } from "../../../core/system/paths.ts";
import { type Checkpoint, turnOf } from "./checkpoint.ts";
import { type Move, planMove } from "./move.ts";
import type { Recorder } from "./recorder.ts";
import redonePrompt from "./redone.md?raw";
import { button, LISTED, nameOfTurn, type Part, Replies } from "./replies.ts";
import { restore } from "./restore.ts";
import { toBytes, toText } from "./tree.ts";
import undonePrompt from "./undone.md?raw";
import type { Words } from "./wording.ts";

interface Order {
  verb: "undo" | "redo";
  /** `anyway` agrees to what was asked; `rest` also passes over the files that changed since. */
  consent: string | undefined;
  /** What was written between the turn's tools goes back too. */
  isAll: boolean;
  /** The turn is not the last one, and the person did not name it. */
  isOlder: boolean;
  words: Words;
}

export function createUndo(
  kernel: Kernel,
  runner: Runner,
  recorder: Recorder,
): (checkpoint: Checkpoint, order: Order) => Promise<Message> {
  const { runs } = kernel;
  const { store } = recorder;
  const nameOf = (id: number): string => nameOfTurn(runs, id);

  /** Runs that could write in the directory or those files during that turn, or can now. */
  function overlapping(checkpoint: Checkpoint, { steps }: Move): Run[] {
    const { run, directory, beganAt, endedAt = Infinity } = checkpoint;
    const during = runs
      .endedSince(beganAt)
      .filter(({ startedAt = Infinity }) => startedAt < endedAt);
    return [...during, ...runs.inState("running"), ...runs.inState("waiting")].filter((other) => {
      const theirs = recorder.get(other.id);
      const where = other.kind === "command" ? other.directory : theirs?.directory;
      const isApart =
        hasEnded(other) && theirs && (theirs.files === 0 || theirs.beganAt >= endedAt);
      if (other.id === run || !where || isApart) return false;
      const written = (theirs?.directories ?? [where]).map(toBytes);
      const isShared = steps.some(({ path }) => written.some((it) => isWithin(it, path)));
      return isShared || isWithin(directory, where) || isWithin(where, directory);
    });
  }

  /** What must be agreed to before the move is made, if anything. */
  function objection(checkpoint: Checkpoint, move: Move, order: Order): Message | undefined {
    const { verb, consent, isOlder, words } = order;
    const { steps, conflicts, files, refs, ignored } = move;
    const replies = new Replies(checkpoint.directory, words);
    const others = verb === "undo" ? overlapping(checkpoint, move).slice(0, LISTED) : [];
    const doubts: Part[] = [
      others.length > 0 && words.overlapped(others.map(({ id }) => nameOf(id)).join(", ")),
      verb === "undo" && checkpoint.late && words.late,
      ignored.length > 0 && replies.paths(words.ignored, ignored),
    ];
    const isRefused = conflicts.length > 0 && (consent !== "rest" || steps.length === 0);
    const isDoubted = (isOlder || doubts.some(Boolean)) && !consent && steps.length > 0;
    if (!isRefused && !isDoubted) return undefined;
    const lead = [
      isOlder && words.older,
      nameOf(checkpoint.run),
      replies.paths(words.conflicts, conflicts),
    ];
    if (steps.length === 0) return replies.compose(...lead);
    const how = isRefused ? "rest" : "anyway";
    const going = refs.flatMap((it) => (it.stays ? [] : replies.ref(it)));
    const command = `/${verb} ${checkpoint.run} ${how}${order.isAll ? " all" : ""}`;
    const question = isOlder ? words.askOlder : words.goAhead;
    return {
      ...replies.compose(
        ...lead,
        ...doubts,
        question,
        { lines: going },
        replies.paths(
          undefined,
          files.map(({ path }) => path),
        ),
      ),
      buttons: [[{ label: words.labels[how], command, once: true }]],
    };
  }

  function tellAgent({ run, lane, directory }: Checkpoint, move: Move, order: Order): void {
    const { title, prompt = "" } = runs.get(run) ?? {};
    const replies = new Replies(directory, order.words);
    const listed = (names: string[]): string => excerpt(JSON.stringify(names), 1500);
    const files = listed(move.files.map(({ path }) => replies.nameOf(path)));
    const refs = listed(
      move.refs.flatMap(({ name, stays }) => (stays ? [] : toText(name) || ".git")),
    );
    const values = { title: excerpt(title ?? prompt), directory, files, refs };
    runner.note(lane, fill(order.verb === "undo" ? undonePrompt : redonePrompt, values));
  }

  async function carryOut(checkpoint: Checkpoint, order: Order): Promise<Message> {
    const { verb, words } = order;
    const { run, directory, directories = [directory], beyond = [] } = checkpoint;
    const isUndo = verb === "undo";
    const turn = await turnOf(store, checkpoint);
    const { state: now } = await store.snapshot(directories);
    const move = await planMove(store, turn, { now, isUndo });
    const objected = objection(checkpoint, move, order);
    if (objected) return objected;
    const aside = await restore(store.objects, move.steps);
    kernel.transaction(() => {
      const undoneAt = isUndo ? kernel.now() : undefined;
      recorder.save({ ...checkpoint, undoneAt, goesOn: undefined });
      if (move.steps.length > 0) tellAgent(checkpoint, move, order);
    });
    const replies = new Replies(directory, words);
    const lines = [...replies.refs(move.refs), ...replies.files(move.files)];
    const isEmpty = move.steps.length === 0 && (turn.changes.length === 0 || move.beyond[0]);
    return {
      ...replies.compose(
        isEmpty ? words.noChange(nameOf(run)) : words.done[verb](nameOf(run)),
        move.steps.length > 0 || lines[0] || isEmpty ? { lines } : words.asItWas,
        replies.paths(words.leftAlone, move.conflicts),
        replies.paths(words.aside, aside),
        replies.paths(words.beyond, [...move.beyond, ...beyond.map(toBytes)]),
        isUndo && replies.paths(words.others, move.others),
        isUndo && move.others.length > 0 && words.takeAll(run),
      ),
      buttons: isEmpty ? [] : button(isUndo ? "redo" : "undo", checkpoint, words),
    };
  }

  return carryOut;
}
