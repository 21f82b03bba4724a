// /diff, /undo and /redo. Each names the turn that it is about, and its buttons carry that turn's
// number, so a late tap never acts on another.
import { existsSync } from "node:fs";
import { hasEnded, type Kernel, type Message, type Run } from "../../kernel/index.ts";
import type { ChatContext, Feature, Reply } from "../../ports/feature.ts";
import { type Conversations, projectOf } from "../../ports/people.ts";
import type { Runner } from "../../ports/runner.ts";
import { code, excerpt, fill, literal, translated } from "../../ports/wording.ts";
import { renderDiff, showInvisible } from "../changes/index.ts";
import { titleOf } from "../runner/index.ts";
import { isWithin } from "./ignoring.ts";
import { type Checkpoint, Recorder, type RecorderNeeds } from "./recorder.ts";
import redonePrompt from "./redone.md?raw";
import { type Plan, planRestore, restore } from "./restore.ts";
import { limitOf } from "./store.ts";
import undonePrompt from "./undone.md?raw";
import { type Words, wording } from "./wording.ts";

export { settings } from "./settings.ts";

export interface CheckpointsNeeds extends RecorderNeeds {
  kernel: Pick<Kernel, "records" | "now" | "transaction" | "questions" | "runs">;
  conversations: Pick<Conversations, "work">;
  runner: Pick<Runner, "note">;
  mask(text: string): string;
}

type Verb = "diff" | "undo" | "redo";
type Whole = Checkpoint & { before: string; after: string };
/** `anyway` accepts an overlap; `rest` also passes over the files that changed since. */
type Consent = "anyway" | "rest" | undefined;

const LISTED = 12;
/** Undone like any file, but a patch would carry their secrets into the chat. */
const PRIVATE =
  /(^|\/)(\.env(\.(?!example$|sample$)[^/]+)?|\.netrc|\.npmrc|id_(rsa|ecdsa|ed25519)|[^/]+\.(env|pem|key))$/i;

function shown(path: string): string {
  return code(showInvisible(path));
}

function listOf(lines: string[], words: Words): string {
  const more = lines.length > LISTED ? [words.more(lines.length - LISTED)] : [];
  return [...lines.slice(0, LISTED), ...more].map((line) => `- ${line}`).join("\n");
}

function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function beyondOf({ beyond = [] }: Checkpoint, words: Words): string | false {
  return beyond.length > 0 && words.beyond(beyond.map(shown).join(", "));
}

export function createCheckpoints(needs: CheckpointsNeeds): Feature {
  const { kernel, conversations, runner, mask } = needs;
  const { runs } = kernel;
  const recorder = new Recorder(needs);

  function nameOf(id: number): string {
    const run = runs.table.require(id);
    const project = projectOf(run);
    return `#${id} “${titleOf(run)}”${project ? ` (📁 ${literal(project)})` : ""}`;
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

  /** Runs that could write in the directory during that turn, or can now. */
  function overlapping({ run, directory, beganAt, endedAt = Infinity }: Checkpoint): Run[] {
    const during = runs
      .endedSince(beganAt)
      .filter(({ startedAt = Infinity }) => startedAt < endedAt);
    return [...during, ...runs.inState("running"), ...runs.inState("waiting")].filter((other) => {
      const theirs = recorder.get(other.id);
      const where = other.kind === "command" ? other.directory : theirs?.directory;
      const isApart =
        hasEnded(other) && theirs && (theirs.files === 0 || theirs.beganAt >= endedAt);
      if (other.id === run || !where || isApart) return false;
      return isWithin(directory, where) || isWithin(where, directory);
    });
  }

  async function diff(checkpoint: Whole, { language }: ChatContext): Promise<Message> {
    const words = wording[language];
    const { run, directory, before, after, undoneAt } = checkpoint;
    const paths = (await recorder.changes(checkpoint)).map(({ path }) => path);
    const isOver = hasEnded(runs.table.require(run));
    const state = undoneAt ? words.isUndone : !isOver && words.soFar;
    const heading = [words.heading(nameOf(run), paths.length), state].filter(Boolean).join(" ");
    const withheld = paths.filter((path) => PRIVATE.test(path)).map(shown);
    const open = paths.filter((path) => !PRIVATE.test(path));
    const whole = await recorder.store(directory).patch(before, after, open);
    const patch = whole && mask(whole);
    const body =
      patch === undefined
        ? paragraphs(listOf(open.map(shown), words), words.tooLong)
        : patch && renderDiff(patch, language).text;
    return {
      text: paragraphs(
        heading,
        body,
        withheld.length > 0 && `${words.withheld}\n${listOf(withheld, words)}`,
        beyondOf(checkpoint, words),
      ),
      file: patch ? { name: `run-${run}.diff`, kind: "file", text: patch } : undefined,
      buttons: isOver && paths[0] ? button(undoneAt ? "redo" : "undo", checkpoint, words) : [],
    };
  }

  /** What must be agreed to before the plan is carried out, if anything. */
  function objection(
    verb: "undo" | "redo",
    checkpoint: Checkpoint,
    { plan, consent, words }: { plan: Plan; consent: Consent; words: Words },
  ): Message | undefined {
    const { steps, conflicts } = plan;
    const others = verb === "undo" ? overlapping(checkpoint).slice(0, LISTED) : [];
    const doubt = paragraphs(
      others.length > 0 && words.overlapped(others.map(({ id }) => nameOf(id)).join(", ")),
      verb === "undo" && checkpoint.late && words.late,
    );
    const offer = (how: "anyway" | "rest") => [
      [{ label: words.labels[how], command: `/${verb} ${checkpoint.run} ${how}`, once: true }],
    ];
    const heading = nameOf(checkpoint.run);
    const files = listOf(
      steps.map(({ path }) => shown(path)),
      words,
    );
    if (conflicts.length > 0 && (consent !== "rest" || steps.length === 0)) {
      const refusal = `${words.conflicts}\n${listOf(conflicts.map(shown), words)}`;
      if (steps.length === 0) return { text: paragraphs(heading, refusal) };
      const text = paragraphs(heading, refusal, doubt, `${words.goAhead}\n${files}`);
      return { text, buttons: offer("rest") };
    }
    if (!doubt || consent || steps.length === 0) return undefined;
    const text = paragraphs(heading, doubt, `${words.goAhead}\n${files}`);
    return { text, buttons: offer("anyway") };
  }

  async function move(
    verb: "undo" | "redo",
    checkpoint: Whole,
    consent: Consent,
    words: Words,
  ): Promise<string | Message> {
    const { run, lane, directory, before, after, foreign, undoneAt } = checkpoint;
    const isUndo = verb === "undo";
    if (isUndo === (undoneAt !== undefined)) return words.already[verb];
    const store = recorder.store(directory);
    const paths = (await recorder.changes(checkpoint)).map(({ path }) => path);
    const [from, to] = isUndo ? [after, before] : [before, after];
    const plan = await planRestore(store, { from, to, paths, foreign });
    const objected = objection(verb, checkpoint, { plan, consent, words });
    if (objected) return objected;
    await restore(store, plan);
    const { steps, conflicts } = plan;
    kernel.transaction(() => {
      recorder.save({ ...checkpoint, undoneAt: isUndo ? kernel.now() : undefined });
      if (steps.length === 0) return;
      const { title, prompt } = runs.table.require(run);
      const files = excerpt(JSON.stringify(steps.map(({ path }) => path)), 1500);
      const values = { title: excerpt(title ?? prompt), directory, files };
      runner.note(lane, fill(isUndo ? undonePrompt : redonePrompt, values));
    });
    if (paths.length === 0) {
      return paragraphs(words.noChange(nameOf(run)), beyondOf(checkpoint, words));
    }
    const lines = steps.map(({ path, state }) => `${shown(path)} ${words.states[state]}`);
    return {
      text: paragraphs(
        words.done[verb](nameOf(run)),
        listOf(lines, words) || words.asItWas,
        conflicts.length > 0 && `${words.leftAlone}\n${listOf(conflicts.map(shown), words)}`,
        isUndo && beyondOf(checkpoint, words),
        isUndo && words.limits,
      ),
      buttons: button(isUndo ? "redo" : "undo", checkpoint, words),
    };
  }

  /** Gives a turn that is under way, or was cut short, the present state as its end. */
  async function completed(run: Run): Promise<Checkpoint | undefined> {
    const checkpoint = recorder.get(run.id);
    if (!checkpoint?.before || checkpoint.failure) return checkpoint;
    if (!existsSync(checkpoint.directory)) return { ...checkpoint, failure: "gone" };
    if (!hasEnded(run)) {
      return { ...checkpoint, after: (await recorder.store(checkpoint.directory).snapshot()).tree };
    }
    if (checkpoint.after) return checkpoint;
    recorder.save({ ...checkpoint, late: true });
    return recorder.close(run.id);
  }

  async function command(verb: Verb, args: string, context: ChatContext): Promise<Reply> {
    const { conversation, language, quoted } = context;
    const words = wording[language];
    if (needs.mostFiles === 0) return words.off;
    const typed = /^(?:#?(\d{1,15}))?\s*(anyway|rest)?$/.exec(args);
    if (!typed) return words.usage(verb);
    const meant = Number(typed[1] ?? quoted?.run);
    const named = holderOf(meant || 0);
    if (typed[1] && !named) return words.noChange(`#${meant}`);
    const lane = named ? named.lane : conversations.work(conversation, "").lane;
    const open = runs.open(lane).find(({ state, acted }) => state === "running" || acted);
    if (open && verb !== "diff") {
      const stop = { label: words.stop, command: `/stop ${open.id}` };
      return { text: words.busy(nameOf(open.id)), buttons: [[stop]] };
    }
    await recorder.settled(lane);
    const found = named ? recorder.get(named.id) : latest(verb, lane);
    if (!found) return named ? words.noChange(nameOf(named.id)) : words.nothing[verb];
    // An older turn must not pass for the last one.
    const last = runs.recent({ lane }, LISTED).find(({ attempts }) => attempts > 0)?.id ?? 0;
    const isOlder = !named && verb !== "redo" && last > found.run && !recorder.get(last)?.undoneAt;
    const without = (failure = "cut"): string =>
      words.noCheckpoint(nameOf(found.run), words.failures[failure] ?? literal(failure));
    const reply = await recorder
      .store(found.directory)
      .inTurn(async () => {
        const checkpoint = await completed(runs.table.require(found.run));
        if (!checkpoint?.after || checkpoint.failure) return without(checkpoint?.failure);
        if (verb === "diff") return diff(checkpoint as Whole, context);
        return move(verb, checkpoint as Whole, typed[2] as Consent, words);
      })
      .catch((error) => {
        if (limitOf(error)) return without(limitOf(error));
        throw error;
      });
    const message = typeof reply === "string" ? { text: reply } : reply;
    return { ...message, text: paragraphs(isOlder && words.older, message.text) };
  }

  return {
    name: "checkpoints",
    commands: (["diff", "undo", "redo"] as const).map((name) => ({
      name,
      usage: "[N]",
      about: translated(wording, name),
      run: (args, context) => command(name, args, context),
    })),
    beforeCall: (run, call) => recorder.beforeCall(run, call),
    restorable: {
      expected: (directory) => ({ directories: [directory], readOnly: [] }),
      async keep(run) {
        await recorder.beforeCall(run, undefined);
        const { before, directory = "" } = recorder.get(run.id) ?? {};
        return { directories: before ? [directory] : [], readOnly: [] };
      },
      release() {},
    },
    after: (run) => recorder.after(run),
  };
}
