// /diff, /undo and /redo. Each names the turn that it is about, and its buttons carry that turn's
// number, so a late tap never acts on another.
import type { Chat } from "../../chat/index.ts";
import { type Base, type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import { hasEnded, type Message, type Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { projectOf } from "../../../core/ports/people.ts";
import { excerpt, fill, literal, translated } from "../../../core/ports/wording.ts";
import { isSecretFileName } from "../../../core/system/secrets.ts";
import { maskPatch, renderDiff } from "../../changes/index.ts";
import { type Runs, titleOf } from "../../runs/index.ts";
import { type Checkpoint, turnOf } from "./checkpoint.ts";
import { completeFormat1, format1Folder } from "./format1.ts";
import { ignoredAmong } from "./ignoring.ts";
import { type Move, planMove, withoutFolders } from "./move.ts";
import { patchOf } from "./patch.ts";
import { Recorder, type RecorderOptions } from "./recorder.ts";
import redonePrompt from "./redone.md?raw";
import { LISTED, type Part, Replies } from "./replies.ts";
import { gitFolders } from "./repositories.ts";
import { restore } from "./restore.ts";
import { limitOf } from "./store.ts";
import { isFolder, isWithin, statOf, toBytes, toText } from "./tree.ts";
import undonePrompt from "./undone.md?raw";
import { type Words, wording } from "./wording.ts";

type Verb = "diff" | "undo" | "redo";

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

const HARMLESS: ToolCall["kind"][] = ["read", "network", "plan", "inert"];

export function addCheckpoints(
  base: Base,
  { runner, hooks }: Runs,
  { conversations }: Chat,
  options: RecorderOptions,
): Recorder {
  const { kernel, secrets, log } = base;
  const { runs } = kernel;
  const recorder = new Recorder(base, runner, options);
  const { store } = recorder;

  function nameOf(id: number): string {
    const run = runs.get(id);
    const project = run && projectOf(run);
    return `#${id}${run ? ` “${titleOf(run)}”` : ""}${project ? ` (📁 ${literal(project)})` : ""}`;
  }

  function isOver(id: number): boolean {
    const run = runs.get(id);
    return !run || hasEnded(run);
  }

  const button = (verb: "undo" | "redo", { run }: Checkpoint, words: Words) => [
    [{ label: words.labels[verb], command: `/${verb} ${run}` }],
  ];

  /** That run, or the one that went on with it and took its checkpoint over. */
  function holderOf(id: number): Run | undefined {
    const [next] = id && !recorder.get(id) ? runs.recent({ continues: id }, 1) : [];
    return next ? holderOf(next.id) : runs.get(id);
  }

  /** Undo walks back through the lane's turns, and redo forward again. */
  function latest(verb: Verb, lane: string): Checkpoint | undefined {
    const own = recorder
      .all()
      .filter((it) => it.lane === lane && (it.files !== 0 || it.beyond?.length));
    if (verb === "diff") return own[0];
    if (verb === "undo") return own.find(({ undoneAt }) => !undoneAt);
    return own.filter((it) => it.undoneAt).sort((a, b) => (b.undoneAt ?? 0) - (a.undoneAt ?? 0))[0];
  }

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

  async function diff(checkpoint: Checkpoint, { language }: ChatContext): Promise<Message> {
    const words = wording[language];
    const { run, directory, undoneAt } = checkpoint;
    const replies = new Replies(directory, words);
    const turn = await turnOf(store, checkpoint);
    const gitFolder = gitFolders(turn);
    const changes = withoutFolders(turn.changes.filter(({ path }) => !gitFolder(path)));
    const paths = changes.map(({ path }) => path);
    const ignored = await ignoredAmong(store, turn, paths);
    const open = changes.filter(
      ({ path, from, to }) =>
        [from, to].every((it) => !it || store.objects.has(it.id, it.size) || isFolder(it)) &&
        !ignored.has(path) &&
        !isSecretFileName(replies.nameOf(path)) &&
        !path.includes("/.git/"),
    );
    const shown = new Set(open.map(({ path }) => path));
    const whole = await patchOf(store, new Map(open.map((it) => [replies.nameOf(it.path), it])));
    const patch = whole && maskPatch(secrets.mask(whole));
    const state = undoneAt ? words.isUndone : !isOver(run) && words.soFar;
    const { text, file } = replies.compose(
      [words.heading(nameOf(run), paths.length), state].filter(Boolean).join(" "),
      patch ? renderDiff(patch, language).text : replies.paths(undefined, [...shown]),
      patch === undefined && words.tooLong,
      replies.paths(
        words.withheld,
        paths.filter((path) => !shown.has(path)),
      ),
    );
    const canMove = isOver(run) && turn.changes.length > 0;
    return {
      text,
      file: patch ? { name: `run-${run}.diff`, kind: "file", text: patch } : file,
      buttons: canMove ? button(undoneAt ? "redo" : "undo", checkpoint, words) : [],
    };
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

  async function carryOut(checkpoint: Checkpoint, order: Order): Promise<string | Message> {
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

  /** Gives a turn that is under way, or was cut short, the present state as its end. */
  async function completed(checkpoint: Checkpoint): Promise<Checkpoint> {
    const { run, directory, directories = [], start, before, failure } = checkpoint;
    if (failure) return checkpoint;
    if (!start && !before) return { ...checkpoint, failure: "cut" };
    const copy = start ? store.objects.pathOf(start) : format1Folder(store, directory);
    if (!statOf(copy)) return { ...checkpoint, failure: "lost" };
    const wasLeft = before || store.latest(directory)?.entry;
    if (wasLeft && !statOf(directory)) return { ...checkpoint, failure: "gone" };
    if (before) return checkpoint.after ? checkpoint : completeFormat1(store, checkpoint);
    if (!isOver(run)) return { ...checkpoint, end: (await store.snapshot(directories)).state.id };
    return checkpoint.end ? checkpoint : recorder.close({ ...checkpoint, late: true });
  }

  async function command(verb: Verb, args: string, context: ChatContext): Promise<Reply> {
    const { conversation, language, quoted } = context;
    const words = wording[language];
    if (options.mostFiles === 0) return words.off;
    const typed = /^(?:#?(\d{1,15}))?\s*(?:(anyway|rest)\s*)?(all)?$/.exec(args);
    if (!typed) return words.usage(verb);
    const [, number, consent, all] = typed;
    const meant = Number(number ?? quoted?.run);
    const named = holderOf(meant || 0);
    if (number && !named) return words.noChange(`#${meant}`);
    const lane = named ? named.lane : conversations.work(conversation, "").lane;
    const open = runs.open(lane).find(({ state, acted }) => state === "running" || acted);
    if (open && verb !== "diff") {
      const stop = { label: words.stop, command: `/stop ${open.id}` };
      return { text: words.busy(nameOf(open.id)), buttons: [[stop]] };
    }
    return recorder.inTurn(lane, async () => {
      await recorder.catchUp(lane);
      const found = named ? recorder.get(named.id) : latest(verb, lane);
      if (!found) return named ? words.noChange(nameOf(named.id)) : words.nothing[verb];
      // An older turn must not pass for the last one.
      const since = runs
        .recent({ lane }, LISTED)
        .filter((it) => it.attempts > 0 && it.id > found.run);
      const isOlder =
        !named && verb !== "redo" && since.some((it) => !recorder.get(it.id)?.undoneAt);
      const lead = isOlder ? `${words.older}\n\n` : "";
      const without = (failure: string): string =>
        lead + words.noCheckpoint(nameOf(found.run), words.failures[failure] ?? literal(failure));
      try {
        const checkpoint = await completed(found);
        if (checkpoint.failure) return without(checkpoint.failure);
        if (verb === "diff") {
          const message = await diff(checkpoint, context);
          return { ...message, text: lead + message.text };
        }
        const isDone = (verb === "undo") === (checkpoint.undoneAt !== undefined);
        if (isDone && !all) return words.already[verb];
        const whole = all ? { ...checkpoint, gaps: [] } : checkpoint;
        return await carryOut(whole, { verb, consent, isAll: Boolean(all), isOlder, words });
      } catch (error) {
        const limit = limitOf(error);
        if (limit) return without(limit);
        throw error;
      }
    });
  }

  async function beforeCall(run: Run, call: ToolCall | undefined): Promise<void> {
    if (run.priority === "housekeeping" || (call && HARMLESS.includes(call.kind))) return;
    // A command in the background goes on writing after its call has ended.
    const goesOn = call?.tool === "Monitor" || Object(call?.input).run_in_background === true;
    await Promise.all([recorder.keep(run, call?.id), goesOn && recorder.keep(run)]);
  }

  for (const name of ["diff", "undo", "redo"] as const) {
    base.actions.add({
      name,
      about: translated(wording, name),
      who: ["owner"],
      chat: { usage: "[N]", section: "work" },
      run: (args, caller) => command(name, args, inChat(caller)),
    });
  }
  hooks.beforeCall.add("checkpoints", beforeCall);
  hooks.after.add("checkpoints", (run) => recorder.after(run));
  hooks.ended.add("checkpoints", (run) => {
    if (run.kind !== "task.close") return;
    recorder.prune().catch((error) => log.warn("Not pruned", { reason: reasonOf(error) }));
  });
  return recorder;
}
