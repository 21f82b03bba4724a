// How each profile's agent is. Asking starts a program, so `/status` gives the last known answer.
import { setTimeout as sleep } from "node:timers/promises";
import type { Language } from "../../../core/kernel/index.ts";
import type { AgentHealth } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Profiles, Setup } from "../../runs/index.ts";

const FRESH_MS = 300_000;
const FIRST_WAIT = 1500;

export class Inspections {
  readonly #profiles: Profiles;
  readonly #known = new Map<string, { at: number; health?: AgentHealth }>();

  constructor(profiles: Profiles) {
    this.#profiles = profiles;
  }

  async of(setup: Setup, language: Language): Promise<AgentHealth | undefined> {
    const key = `${language} ${setup.name}`;
    const known = this.#known.get(key);
    const isMended = known?.health?.ready === false;
    if (known && Date.now() - known.at < (isMended ? FIRST_WAIT : FRESH_MS)) return known.health;
    const next = { ...known, at: Date.now() };
    this.#known.set(key, next);
    const inspected = this.#inspect(setup, language).then((health) =>
      Object.assign(next, { health }),
    );
    if (!next.health?.ready)
      await Promise.race([inspected, sleep(FIRST_WAIT, undefined, { ref: false })]);
    return next.health;
  }

  async #inspect(setup: Setup, language: Language): Promise<AgentHealth> {
    try {
      return await (await this.#profiles.agent(setup)).inspect(setup.profile, language);
    } catch (error) {
      return { ready: false, detail: reasonOf(error) };
    }
  }
}
