// Finds a run's warm process, or starts one with all that the features have to give it.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Kernel, type Run, type Work, workOf } from "../../../core/kernel/index.ts";
import type { Agent } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { Place, PlaceSetting, Places } from "../../../core/ports/place.ts";
import type { Scope } from "../../../core/ports/scope.ts";
import { fill } from "../../../core/ports/wording.ts";
import type { RunHooks } from "../hooks.ts";
import type { Always } from "./always.ts";
import type { Processes, Seat, Signature } from "./processes.ts";
import type { Profiles, Setup } from "./profiles.ts";
import background from "./prompts/background.md?raw";
import confined from "./prompts/confined.md?raw";
import contained from "./prompts/contained.md?raw";
import instructions from "./prompts/instructions.md?raw";
import sandbox from "./prompts/sandbox.md?raw";
import type { Session } from "./sessions.ts";
import type { Toolbox } from "./toolbox.ts";

export interface LauncherNeeds {
  kernel: Kernel;
  hooks: RunHooks;
  profiles: Profiles;
  processes: Processes;
  places: Places;
  always: Always;
  toolbox: Toolbox;
  timezone: string;
  /** How a program under a run reaches the gateway. */
  cli: { command: string; args: string[]; env: Record<string, string> };
}

export interface Launch {
  work: Work;
  setup: Setup;
  agent: Agent;
  where: PlaceSetting;
  session: Session;
  scope: Scope | undefined;
  budget?: number;
}

const BUSY_WAIT = 1000;

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}

export class Launcher {
  readonly #needs: LauncherNeeds;
  readonly #places = new WeakMap<Seat, Place>();
  #generation = 0;

  constructor(needs: LauncherNeeds) {
    this.#needs = needs;
  }

  renew(): void {
    this.#generation += 1;
  }

  /** Needs the session's claim. */
  async seat(launch: Launch, signal?: AbortSignal): Promise<{ seat: Seat; place: Place }> {
    const signature = this.#signature(launch);
    const warm = await this.#needs.processes.take(launch.session.id, async (seat) => {
      if (seat.unprompted) return true;
      if (seat.signature.rights !== signature.rights) return false;
      if (seat.process.busy()) return true;
      // A budget counts over the life of a process, so what is left of it must be the run's.
      const isSameBudget = seat.budget?.toFixed(6) === launch.budget?.toFixed(6);
      if (seat.signature.knowledge !== signature.knowledge || !isSameBudget) return false;
      return (
        seat.unusedWith === undefined || seat.unusedWith === (await this.#instructions(launch))
      );
    });
    const warmPlace = warm && this.#places.get(warm);
    if (warm && warmPlace) return { seat: warm, place: warmPlace };
    const place = await this.#freePlace(launch, signal);
    const seat = this.#start(launch, place, signature, await this.#instructions(launch));
    this.#places.set(seat, place);
    return { seat: this.#needs.processes.add(launch.session.id, seat), place };
  }

  async #freePlace({ where, session }: Launch, signal?: AbortSignal): Promise<Place> {
    for (;;) {
      const place = await this.#needs.places.choose(where, session.place);
      if (place !== "busy") return place;
      this.#needs.processes.retireIdle((seat) => this.#places.get(seat)?.sharesFiles === false);
      await sleep(BUSY_WAIT, undefined, { signal });
    }
  }

  #signature({ work, setup, agent, where, scope }: Launch): Signature {
    const { always, profiles } = this.#needs;
    const model = profiles.model(work, setup, agent);
    // An agent that announces its calls is given the scope anew before each.
    const bounds = scope?.sandboxed && !agent.announcesCalls ? scope : scope?.sandboxed;
    return {
      rights: JSON.stringify([
        setup,
        where,
        bounds,
        model,
        work.trust,
        work.audience,
        always.revocations,
      ]),
      knowledge: JSON.stringify([this.#generation, work.priority, always.rulesFor(work, setup)]),
    };
  }

  async #instructions({ work, setup, where, scope }: Launch): Promise<string> {
    const { hooks, timezone } = this.#needs;
    const sections = await hooks.instructions.gather(work);
    const own = [
      fill(instructions, { timezone }),
      work.priority === "person" ? "" : background.trim(),
      where.kind === "sandbox" ? contained.trim() : "",
      scope?.sandboxed ? (setup.permissions === "read" ? confined : sandbox).trim() : "",
    ];
    return [...own, ...sections].filter(Boolean).join("\n\n");
  }

  #start(launch: Launch, place: Place, signature: Signature, text: string): Seat {
    const { work, setup, agent, session, budget } = launch;
    const { cli, toolbox, always, profiles, kernel } = this.#needs;
    const token = newToken();
    const env = { ...cli.env, SPOTTER_TOKEN: token };
    const current = (): Run | undefined => seat.run && kernel.runs.get(seat.run.id);
    const process = agent.start({
      session: { id: session.id, state: session.state },
      place,
      directory: setup.directory,
      workspace: setup.workspace,
      skillRoots: this.#needs.hooks.skillRoots.collect().flat(),
      model: profiles.model(work, setup, agent),
      permissions: setup.permissions,
      scope: launch.scope,
      shared: !seesPrivate(work),
      allowed: always.rulesFor(work, setup),
      instructions: text,
      env: { ...env, ...setup.profile.env },
      tools: {
        list: () => toolbox.list(),
        call: (name, input) => toolbox.callAsAgent(name, input, current()),
        server: { command: cli.command, args: [...cli.args, "mcp"], env },
      },
      budget,
      command: setup.profile.command,
      mcpServers: setup.profile.mcpServers,
      onUnprompted: () => {
        const last = current();
        if (!last || seat.unprompted) return;
        seat.unprompted = true;
        kernel.runs.enqueue(unprompted(last));
      },
    });
    const seat: Seat = { process, signature, token, budget, unusedWith: text };
    return seat;
  }
}

/** What the agent says after its turn's end is a run of its own, so that it is recorded and sent. */
function unprompted(last: Run): Work {
  const { images, replyTo, parent, ...work } = workOf(last) as Work & { parent?: number };
  const title = last.title ?? last.prompt.slice(0, 200);
  return {
    ...work,
    title,
    prompt: "",
    patient: true,
    session: { of: last.id },
    labels: { unprompted: true },
  };
}
