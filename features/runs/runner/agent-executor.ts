// Runs one turn of an agent: session, process, prompt, and the record of each.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Kernel, Run, Work } from "../../../core/kernel/index.ts";
import type { Prompt } from "../../../core/ports/agent.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Place } from "../../../core/ports/place.ts";
import { code } from "../../../core/ports/wording.ts";
import type { Preparation } from "../hooks.ts";
import type { Quota } from "../quota/index.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import { Confinement } from "./confinement.ts";
import type { Endings } from "./endings.ts";
import { Gate, type GateNeeds } from "./gate.ts";
import type { Launch, Launcher } from "./launcher.ts";
import type { Notes } from "./notes.ts";
import type { Processes } from "./processes.ts";
import type { Profiles } from "./profiles.ts";
import { handoverOf, promptFor } from "./prompt.ts";
import type { Session, Sessions } from "./sessions.ts";
import { Turn } from "./turn.ts";
import { withdrawalNote, withdrawnBefore } from "./withdrawn.ts";

export interface AgentExecutorNeeds extends GateNeeds {
  kernel: Kernel;
  people: People;
  profiles: Profiles;
  sessions: Sessions;
  processes: Processes;
  launcher: Launcher;
  endings: Endings;
  notes: Notes;
  quota: Quota;
  approvalWaitMs: number;
}

type ConfinedLaunch = Launch & { confinement: Confinement };

/** Whatever follows it would be taken for its argument. */
const COMPACT = /^\/compact\b/;

export class AgentExecutor {
  readonly #needs: AgentExecutorNeeds;
  readonly #promptIds = new Map<number, string>();

  constructor(needs: AgentExecutorNeeds) {
    this.#needs = needs;
  }

  async execute(attempt: Attempt): Promise<Outcome> {
    const { sessions, processes, quota, profiles } = this.#needs;
    const { run } = attempt;
    const session = sessions.of(run, profiles.setup(run).name);
    const release = await processes.claim(session.id);
    const used = { id: session.id };
    try {
      const launch = await this.#launch(run, session, quota.budgetFor(run));
      return await this.#turn(attempt, launch, used);
    } catch (error) {
      await processes.close(used.id);
      throw error;
    } finally {
      const isDone =
        attempt.signal.reason === "released" ||
        run.session === "fresh" ||
        run.priority === "housekeeping";
      if (isDone) processes.retire(used.id);
      else processes.rest(used.id);
      release();
    }
  }

  /** Has a process ready for the lane's next turn. */
  async warm(work: Work): Promise<void> {
    const { sessions, processes, profiles, launcher } = this.#needs;
    const { name, directory, permissions } = profiles.setup(work);
    const session = sessions.ensure(work.lane, name);
    const release = await processes.claim(session.id);
    try {
      const launch = await this.#launch(
        { ...work, profile: name, directory, permissions },
        session,
      );
      if (launch.where.kind === "local") await launcher.seat(launch);
      processes.rest(session.id);
    } finally {
      release();
    }
  }

  async #launch(work: Work, session: Session, budget?: number): Promise<ConfinedLaunch> {
    const { profiles } = this.#needs;
    const setup = profiles.setup(work);
    const agent = await profiles.agent(setup);
    const isBound = setup.permissions === "edits" || setup.permissions === "read";
    const hasSandbox =
      isBound && Boolean(agent.sandboxObstacle) && !(await agent.sandboxObstacle?.());
    const where = await profiles.place(work, setup, hasSandbox);
    const confinement = new Confinement(this.#needs, { work, setup, where, hasSandbox });
    const scope = await confinement.expected();
    return { work, setup, agent, where, session, budget, scope, confinement };
  }

  async #turn(attempt: Attempt, launch: ConfinedLaunch, used: { id: string }): Promise<Outcome> {
    const { kernel, hooks, sessions, processes, launcher, endings, quota, notes } = this.#needs;
    const { run, signal } = attempt;
    const { setup, session, agent, where, confinement } = launch;
    const isUnprompted = run.labels?.unprompted === true && !run.acted;
    if (isUnprompted && !processes.isUnprompted(session.id)) return {};

    kernel.transaction(() => {
      const state = session.state === "new" ? "unsure" : session.state;
      sessions.update(run, setup.name, { id: session.id, state, directory: setup.directory });
      if (where.kind === "sandbox" && !run.sandbox) kernel.runs.amend(run.id, { sandbox: true });
      if (session.directory && session.directory !== setup.directory) {
        endings.remark(run, (words) =>
          words.moved(code(session.directory ?? ""), code(setup.directory)),
        );
      }
    });
    const preparing = hooks.prepare.gather(run);
    if (confinement.isSandboxed && !agent.announcesCalls) {
      // Its commands run unannounced, so it needs its whole scope before it starts.
      confinement.files = (await preparing).flatMap(({ files = [] }) => files);
      launch.scope = await confinement.before(run);
    }
    const [{ seat, place }, preparations, isForbidden] = await Promise.all([
      launcher.seat(launch, signal),
      preparing,
      this.#isForbiddenCommand(run),
    ]);
    const { note, files } = await combine(preparations, place);
    confinement.files = files;
    if (!agent.announcesCalls) await hooks.beforeCall.gather(run, undefined);
    if (signal.aborted) return {};

    const withdrawn = agent.forgets ? [] : withdrawnBefore(kernel.runs, run, session.id);
    const told = COMPACT.test(run.prompt)
      ? []
      : [
          notes.of(run.lane),
          note,
          handoverOf(sessions.unseen(run, agent.forgets ? undefined : session)),
          withdrawalNote(withdrawn),
        ];
    const prompt = isUnprompted ? undefined : this.#prompt(run, told, isForbidden);
    if (!agent.announcesCalls || isUnprompted) kernel.runs.markActed(run.id);
    if (!place.sharesFiles) sessions.update(run, setup.name, { id: session.id, place: place.name });
    Object.assign(seat, { run, unusedWith: undefined, unprompted: false });
    attempt.readFile = (path) => place.fetch?.(path) ?? readFile(resolve(setup.directory, path));

    const outcome = await new Turn({
      kernel,
      attempt,
      process: seat.process,
      gate: new Gate(this.#needs, run.id, setup, {
        confinement,
        process: seat.process,
        isRecorded: confinement.hasScope && agent.announcesCalls,
        withdrawn: withdrawn.at(-1),
      }),
      promptIds: this.#promptIds,
      approvalWaitMs: this.#needs.approvalWaitMs,
      join: (other) => endings.join(other, run),
      observe: (event) => {
        if (event.type === "allowance") return quota.noteAllowance(setup.name, event.allowance);
        if (event.type === "compacted") {
          launcher.renew();
          const change = { kind: "compacted" as const, lane: run.lane, sessionId: used.id };
          return hooks.session.each(change);
        }
        processes.rename(used.id, event.id);
        used.id = event.id;
        kernel.transaction(() =>
          sessions.update(run, setup.name, { id: event.id, state: "saved" }),
        );
      },
    }).run(prompt);

    if (seat.budget !== undefined) seat.budget -= outcome.usage?.dollars ?? 0;
    if (outcome.failure?.kind === "session_lost") sessions.lose(run.lane, setup.name);
    else if (told[0] && !outcome.failure) notes.forget(run.lane, told[0]);
    if (told[2] && !outcome.failure)
      sessions.update(run, setup.name, { id: used.id, knows: run.id });
    return outcome;
  }

  /**
   * An agent's own commands change its settings and its model with no tool call to approve. So for
   * anyone but an owner, only a skill or `/compact` runs; any other reaches the model as words.
   */
  async #isForbiddenCommand({ actor, prompt }: Run): Promise<boolean> {
    const { people, hooks } = this.#needs;
    const name = /^\s*\/(\S*)/.exec(prompt)?.[1];
    if (name === undefined || name === "compact") return false;
    if (!actor || people.get(actor)?.role === "owner") return false;
    const skills = await hooks.skills.gather();
    return !skills.flat().some((skill) => skill.name === name);
  }

  #prompt(run: Run, told: (string | undefined)[], isForbidden: boolean): Prompt {
    const id = this.#promptIds.get(run.id) ?? randomUUID();
    this.#promptIds.delete(run.id);
    const whole = [promptFor(this.#needs.kernel, run), ...told].filter(Boolean).join("\n\n");
    const text = isForbidden ? whole.replace(/^\s*(\/\S*)/, (_, word) => code(word)) : whole;
    return { id, text, images: run.images };
  }
}

/** Joins the features' notes. Files that they name are taken to where the agent is. */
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
