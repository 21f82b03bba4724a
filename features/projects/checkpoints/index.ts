// /diff, /undo and /redo. Each names the turn that it is about, and its buttons carry that turn's
// number, so a late tap never acts on another.
import { type Base, type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { literal, translated } from "../../../core/ports/wording.ts";
import type { Chat } from "../../chat/index.ts";
import type { Runs } from "../../runs/index.ts";
import { type Checkpoint, isOver } from "./checkpoint.ts";
import { diff } from "./diff.ts";
import { completeFormat1, format1Folder } from "./format1.ts";
import { Recorder, type RecorderOptions } from "./recorder.ts";
import { LISTED, nameOfTurn } from "./replies.ts";
import { limitOf } from "./store.ts";
import { statOf } from "./tree.ts";
import { createUndo } from "./undo.ts";
import { wording } from "./wording.ts";

type Verb = "diff" | "undo" | "redo";

const HARMLESS: ToolCall["kind"][] = ["read", "network", "plan", "inert"];

export function addCheckpoints(
  base: Base,
  { runner, hooks }: Runs,
  { conversations }: Chat,
  options: RecorderOptions,
): Recorder {
  const { kernel, log } = base;
  const { runs } = kernel;
  const recorder = new Recorder(base, runner, options);
  const { store } = recorder;
  const carryOut = createUndo(kernel, runner, recorder);
  const nameOf = (id: number): string => nameOfTurn(runs, id);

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
    if (!isOver(runs, run))
      return { ...checkpoint, end: (await store.snapshot(directories)).state.id };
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
          const message = await diff(base, store, checkpoint, language);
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
      chat: { usage: "[N]", section: "work", first: name === "undo" || undefined },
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
