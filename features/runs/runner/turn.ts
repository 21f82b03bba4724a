// One turn of an agent, from top to bottom: its session, its process, its prompt, and then each of
// its events. `attempts.ts` records what comes of it.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Run } from "../../../core/kernel/index.ts";
import type { Prompt } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Place } from "../../../core/ports/place.ts";
import { code, excerpt } from "../../../core/ports/wording.ts";
import type { Preparation } from "../hooks.ts";
import { unprompted } from "../marks.ts";
import { progressOf } from "./answer.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import { doingOf } from "./doing.ts";
import { Gate } from "./gate.ts";
import { planLaunch, processFor } from "./launch.ts";
import type { Parts } from "./parts.ts";
import type { WarmProcess } from "./processes.ts";
import { handoverOf, promptFor } from "./prompt.ts";
import type { Session } from "./sessions.ts";
import { withdrawalNote, withdrawnBefore } from "./withdrawn.ts";

/** Whatever follows it would be taken for its argument. */
const COMPACT = /^\/compact\b/;

/** A session takes one turn at a time. Afterwards its process stays warm, if more may follow. */
export function takeTurn(parts: Parts, attempt: Attempt): Promise<Outcome> {
  const { sessions, profiles, processes } = parts;
  const { run, signal } = attempt;
  const session = { ...sessions.of(run, profiles.setup(run).name) };
  return processes.using(session.id, async () => {
    try {
      return await turnIn(session, parts, attempt);
    } catch (error) {
      await processes.close(session.id);
      throw error;
    } finally {
      const isLast = run.session === "fresh" || run.priority === "housekeeping";
      if (isLast || signal.reason === "released") processes.retire(session.id);
      else processes.rest(session.id);
    }
  });
}

/** Changes `session.id` if the agent chooses an id of its own. */
async function turnIn(session: Session, parts: Parts, attempt: Attempt): Promise<Outcome> {
  const { kernel, hooks, sessions, processes, endings, quota, notes } = parts;
  const { run, signal } = attempt;
  const launch = await planLaunch(parts, run, session, quota.budgetFor(run));
  const { setup, agent, where, confinement } = launch;
  const isUnprompted = Boolean(unprompted.of(run)) && !run.acted;
  if (isUnprompted && !processes.isUnprompted(session.id)) return {};

  // The session is stored before its process starts.
  kernel.transaction(() => {
    const { id, directory: before } = session;
    const state = session.state === "new" ? "unsure" : session.state;
    sessions.update(run, setup.name, { id, state, directory: setup.directory });
    if (where.kind === "sandbox" && !run.sandbox) kernel.runs.amend(run.id, { sandbox: true });
    if (before && before !== setup.directory)
      endings.remark(run, (words) => words.moved(code(before), code(setup.directory)));
  });

  // The process gets ready while the run is prepared.
  const preparing = hooks.prepare.gather(run);
  if (confinement.isSandboxed && !agent.announcesCalls) {
    // Its commands run unannounced, so it needs its whole scope before it starts.
    confinement.files = (await preparing).flatMap(({ files = [] }) => files);
    launch.scope = await confinement.before(run);
  }
  const [warm, preparations, isForbidden] = await Promise.all([
    processFor(parts, launch, signal),
    preparing,
    isForbiddenCommand(parts, run),
  ]);
  const { process, place } = warm;
  const { note, files } = await combine(preparations, place);
  confinement.files = files;
  if (!agent.announcesCalls) await hooks.beforeCall.gather(run, undefined);
  if (signal.aborted) return {};

  // The prompt is the order, and all that this session has not heard yet.
  const withdrawn = agent.forgets ? [] : withdrawnBefore(kernel.runs, run, session.id);
  const unseen = sessions.unseen(run, agent.forgets ? undefined : session);
  const told = COMPACT.test(run.prompt)
    ? []
    : [notes.of(run.lane), note, handoverOf(unseen), withdrawalNote(withdrawn)];
  const [toldNotes, , toldHandover] = told;
  const prompt = isUnprompted ? undefined : promptOf(parts, run, told, isForbidden);

  if (!agent.announcesCalls || isUnprompted) kernel.runs.markActed(run.id);
  if (!place.sharesFiles) sessions.update(run, setup.name, { id: session.id, place: place.name });
  Object.assign(warm, { run, unusedWith: undefined, unprompted: false });
  attempt.readFile = (path) => place.fetch?.(path) ?? readFile(resolve(setup.directory, path));
  const gate = new Gate(parts, run.id, setup, {
    confinement,
    process,
    isRecorded: confinement.hasScope && agent.announcesCalls,
    withdrawn: withdrawn.at(-1),
  });
  const outcome = await follow(parts, attempt, {
    warm,
    gate,
    prompt,
    session,
    profile: setup.name,
  });
  await gate.checkRepositories();

  // What was told counts as heard only after a turn that did not fail.
  if (warm.budget !== undefined) warm.budget -= outcome.usage?.dollars ?? 0;
  if (outcome.failure?.kind === "session_lost") sessions.lose(run.lane, setup.name);
  if (outcome.failure) return outcome;
  if (toldNotes) notes.forget(run.lane, toldNotes);
  if (toldHandover) sessions.update(run, setup.name, { id: session.id, knows: run.id });
  return outcome;
}

interface Turn {
  warm: WarmProcess;
  gate: Gate;
  /** Unset where the agent has begun the turn itself. */
  prompt: Prompt | undefined;
  session: Session;
  profile: string;
}

/** Sends the prompt, and takes the agent's events until the turn ends. */
async function follow(parts: Parts, attempt: Attempt, turn: Turn): Promise<Outcome> {
  const { kernel, hooks, sessions, processes, endings, quota, promptIds, settings } = parts;
  const { run, signal } = attempt;
  const { warm, gate, prompt, session, profile } = turn;
  const outcome: Outcome = {};
  /** All of it is the answer: no length tells a remark on the way from the answer itself. */
  const blocks = [""];
  const said = (): string => blocks.flatMap((block) => block.trim() || []).join("\n\n");
  const show = (tool?: string): void => parts.show(run, { text: progressOf(said()), tool });
  const refusal = (error: unknown): string =>
    `Spotter could not record this call: ${reasonOf(error)}`;

  let release: NodeJS.Timeout | undefined;
  /** While a person thinks, the process is kept only for a while. */
  function releaseLater(): void {
    clearTimeout(release);
    const letGo = (): unknown => gate.isWaiting && attempt.halt("released");
    release = setTimeout(letGo, settings.SPOTTER_APPROVAL_WAIT);
  }

  const offered = new Map<string, Run>();
  function offer(waiting: Run[]): void {
    for (const other of waiting) {
      const id = promptIds.get(other.id) ?? randomUUID();
      if (offered.has(id)) continue;
      promptIds.set(other.id, id);
      offered.set(id, other);
      warm.process.steer?.({ id, text: other.prompt, images: other.images });
    }
  }

  const events = warm.process.turn(prompt, signal);
  signal.addEventListener("abort", () => gate.detach());
  attempt.deliver = (question) => gate.deliver(question);
  if (warm.process.steer && prompt) attempt.steer = offer;
  try {
    for await (const event of events) {
      attempt.touch();
      switch (event.type) {
        case "session":
          processes.rename(session.id, event.id);
          session.id = event.id;
          kernel.transaction(() => sessions.update(run, profile, { id: event.id, state: "saved" }));
          break;
        case "text":
          blocks[blocks.length - 1] += event.text;
          show();
          break;
        case "retracted":
          blocks.push(blocks.pop()?.slice(0, -event.length) ?? "");
          show();
          break;
        case "call":
          blocks.push("");
          show(doingOf(event.call, parts.toolbox, run.language));
          gate
            .announce(event.call, signal)
            .then(event.proceed, (error) =>
              event.proceed({ decision: "deny", reason: refusal(error) }),
            );
          break;
        case "approval":
          blocks.push("");
          gate
            .approve(event, signal)
            .catch((error) => event.answer({ allow: false, reason: refusal(error) }));
          releaseLater();
          break;
        case "choice":
          gate.choose(event).catch((error) => event.answer(refusal(error)));
          releaseLater();
          break;
        case "withdrawn":
          gate.withdraw(event.id);
          break;
        case "result":
          // A call that was cut off reports a failure, but what it did is unknown.
          if (!signal.aborted) gate.finished(event.id, event.failed);
          show();
          break;
        case "taken": {
          const other = offered.get(event.id);
          if (!other) break;
          promptIds.delete(other.id);
          endings.join(other, run);
          break;
        }
        case "retry":
          show(`↻ ${excerpt(event.reason, 80)}`);
          break;
        case "allowance":
          quota.noteAllowance(profile, event.allowance);
          break;
        case "compacted":
          outcome.compacted = true;
          processes.renew();
          hooks.session.each({ kind: "compacted", lane: run.lane, sessionId: session.id });
          break;
        case "end":
          Object.assign(outcome, { failure: event.failure, usage: event.usage });
      }
    }
  } finally {
    clearTimeout(release);
    attempt.steer = undefined;
    gate.detach();
  }
  return { ...outcome, answer: said() };
}

/**
 * An agent's own commands change its settings and its model with no tool call to approve. So for
 * anyone but an owner, only a skill or `/compact` runs; any other reaches the model as words.
 */
async function isForbiddenCommand(
  { people, hooks }: Parts,
  { actor, prompt }: Run,
): Promise<boolean> {
  const name = /^\s*\/(\S*)/.exec(prompt)?.[1];
  if (name === undefined || name === "compact") return false;
  if (!actor || people.get(actor)?.role === "owner") return false;
  const skills = await hooks.skills.gather();
  return !skills.flat().some((skill) => skill.name === name);
}

function promptOf(
  { kernel, promptIds }: Parts,
  run: Run,
  told: (string | undefined)[],
  isForbidden: boolean,
): Prompt {
  const id = promptIds.get(run.id) ?? randomUUID();
  promptIds.delete(run.id);
  const whole = [promptFor(kernel, run), ...told].filter(Boolean).join("\n\n");
  const text = isForbidden ? whole.replace(/^\s*(\/\S*)/, (_, word) => code(word)) : whole;
  return { id, text, images: run.images };
}

/** Joins the prepared notes. Files that they name are taken to where the agent is. */
async function combine(
  preparations: Preparation[],
  place: Place,
): Promise<{ note: string; files: string[] }> {
  let note = preparations.flatMap((preparation) => preparation.note ?? []).join("\n\n");
  const files: string[] = [];
  for (const file of preparations.flatMap((preparation) => preparation.files ?? [])) {
    const there = (await place.upload?.(file)) ?? file;
    note = note.replaceAll(file, () => there);
    files.push(there);
  }
  return { note, files };
}
