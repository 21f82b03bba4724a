// Finds a run's warm process, or starts one with its rights, instructions and tools.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Run, type Runs, type Work, workOf } from "../../../core/kernel/index.ts";
import type { Agent } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { Place, PlaceSetting } from "../../../core/ports/place.ts";
import type { Scope } from "../../../core/ports/scope.ts";
import { fill } from "../../../core/ports/wording.ts";
import { givenOutsideText, unprompted } from "../marks.ts";
import { Confinement } from "./confinement.ts";
import { wasGivenOutsideText } from "./outside-text.ts";
import type { Parts } from "./parts.ts";
import type { Signature, WarmProcess } from "./processes.ts";
import type { Setup } from "./profiles.ts";
import background from "./prompts/background.md?raw";
import confined from "./prompts/confined.md?raw";
import contained from "./prompts/contained.md?raw";
import general from "./prompts/instructions.md?raw";
import sandbox from "./prompts/sandbox.md?raw";
import type { Session } from "./sessions.ts";

interface Launch {
  work: Work;
  setup: Setup;
  agent: Agent;
  where: PlaceSetting;
  session: Session;
  scope: Scope | undefined;
  confinement: Confinement;
  budget?: number;
}

const BUSY_WAIT = 1000;

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}

export async function planLaunch(
  parts: Parts,
  work: Work,
  session: Session,
  budget?: number,
): Promise<Launch> {
  const { profiles } = parts;
  const setup = profiles.setup(work);
  const agent = await profiles.agent(setup);
  const isBound = setup.permissions === "edits" || setup.permissions === "read";
  const hasSandbox =
    isBound && Boolean(agent.sandboxObstacle) && !(await agent.sandboxObstacle?.());
  const where = await profiles.place(work, setup, hasSandbox);
  const confinement = new Confinement(parts, { work, setup, where, hasSandbox });
  const scope = await confinement.expected();
  return { work, setup, agent, where, session, budget, scope, confinement };
}

/** Has a process ready for the lane's next turn. */
export async function warmUp(parts: Parts, work: Work): Promise<void> {
  const { sessions, processes, profiles } = parts;
  const { name, directory, permissions } = profiles.setup(work);
  const session = sessions.ensure(work.lane, name);
  await processes.using(session.id, async () => {
    const launch = await planLaunch(
      parts,
      { ...work, profile: name, directory, permissions },
      session,
    );
    if (launch.where.kind === "local") await processFor(parts, launch);
    processes.rest(session.id);
  });
}

/** Call it inside `processes.using`. */
export async function processFor(
  parts: Parts,
  launch: Launch,
  signal?: AbortSignal,
): Promise<WarmProcess> {
  const signature = signatureOf(parts, launch);
  const kept = await parts.processes.take(launch.session.id, async (warm) => {
    if (warm.unprompted) return true;
    if (warm.signature.rights !== signature.rights) return false;
    if (warm.process.busy()) return true;
    // A budget counts over the life of a process, so what is left of it must be the run's.
    const isSameBudget = warm.budget?.toFixed(6) === launch.budget?.toFixed(6);
    if (warm.signature.knowledge !== signature.knowledge || !isSameBudget) return false;
    return (
      warm.unusedWith === undefined || warm.unusedWith === (await instructionsFor(parts, launch))
    );
  });
  if (kept) return kept;
  const place = await freePlace(parts, launch, signal);
  const instructions = await instructionsFor(parts, launch);
  return parts.processes.add(
    launch.session.id,
    start(parts, launch, place, signature, instructions),
  );
}

async function freePlace(
  { places, processes }: Parts,
  { where, session }: Launch,
  signal?: AbortSignal,
): Promise<Place> {
  for (;;) {
    const place = await places.choose(where, session.place);
    if (place !== "busy") return place;
    processes.retireIdle((idle) => !idle.place.sharesFiles);
    await sleep(BUSY_WAIT, undefined, { signal });
  }
}

function signatureOf(parts: Parts, { work, setup, agent, where, scope }: Launch): Signature {
  const { always, profiles, processes } = parts;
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
    knowledge: JSON.stringify([processes.generation, work.priority, always.rulesFor(work, setup)]),
  };
}

async function instructionsFor(
  parts: Parts,
  { work, setup, where, scope }: Launch,
): Promise<string> {
  const { hooks, timezone } = parts;
  const sections = await hooks.instructions.gather(work);
  const own = [
    fill(general, { timezone }),
    work.priority === "person" ? "" : background.trim(),
    // Such a run has no words of the person's to tell it by. English is also what nobody chose.
    work.priority !== "person" && work.language === "zh" ? "The person reads Chinese." : "",
    where.kind === "sandbox" ? contained.trim() : "",
    scope?.sandboxed ? (setup.permissions === "read" ? confined : sandbox).trim() : "",
  ];
  return [...own, ...sections].filter(Boolean).join("\n\n");
}

function start(
  parts: Parts,
  launch: Launch,
  place: Place,
  signature: Signature,
  text: string,
): WarmProcess {
  const { work, setup, agent, session, budget } = launch;
  const { cli, toolbox, always, profiles, kernel } = parts;
  const token = newToken();
  const env = { ...cli.env, SPOTTER_TOKEN: token };
  const current = (): Run | undefined => warm.run && kernel.runs.get(warm.run.id);
  const process = agent.start({
    session: { id: session.id, state: session.state },
    place,
    directory: setup.directory,
    workspace: setup.workspace,
    skillRoots: parts.hooks.skillRoots.collect().flat(),
    model: profiles.model(work, setup, agent),
    permissions: setup.permissions,
    mode: setup.mode,
    effort: setup.effort,
    scope: launch.scope,
    shared: !seesPrivate(work),
    allowed: setup.mode === "plan" ? [] : always.rulesFor(work, setup),
    instructions: text,
    env: { ...env, ...setup.profile.env },
    tools: {
      list: () => toolbox.listBriefly(),
      call: (name, input) => toolbox.callAsAgent(name, input, current()),
      server: { command: cli.command, args: [...cli.args, "mcp"], env },
    },
    budget,
    command: setup.profile.command,
    mcpServers: setup.profile.mcpServers,
    onUnprompted: () => {
      const last = current();
      if (!last || warm.unprompted) return;
      warm.unprompted = true;
      kernel.runs.enqueue(unpromptedWork(kernel.runs, last));
    },
  });
  const warm: WarmProcess = { process, place, signature, token, budget, unusedWith: text };
  return warm;
}

/** What the agent says after its turn's end is a run of its own, so that it is recorded and sent. */
function unpromptedWork(runs: Runs, last: Run): Work {
  const { images, replyTo, parent, ...work } = workOf(last) as Work & { parent?: number };
  const title = last.title ?? last.prompt.slice(0, 200);
  // Otherwise a command left in the background would win back what the turn was not allowed.
  const labels = givenOutsideText.set(wasGivenOutsideText(runs, last) || undefined);
  return {
    ...work,
    title,
    prompt: "",
    patient: true,
    session: { of: last.id },
    labels: unprompted.set(true, { labels }),
  };
}
