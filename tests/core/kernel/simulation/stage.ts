// The simulation's gateway for one scripted case: no chance, and hours that pass in an instant.
import { expect, onTestFinished } from "vitest";
import type { AgentEvent, AgentSpec } from "../../../../core/ports/agent.ts";
import { carelessAgent } from "./agent.ts";
import { drain } from "./clock.ts";
import { OWNER, startGateway } from "./gateway.ts";
import { Ground } from "./ground.ts";
import { People } from "./people.ts";
import { Service } from "./service.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Plays a whole turn, or goes before the careless agent's if it yields no `end`. */
export type Scene = (
  spec: AgentSpec,
  signal: AbortSignal,
) => Iterable<AgentEvent> | AsyncIterable<AgentEvent>;

export async function stage(env: Record<string, string> = {}) {
  const ground = Object.assign(new Ground(1), { isCalm: true });
  const { clock, disk } = ground;
  const service = new Service(ground);
  const people = new People(ground, service);
  const careless = carelessAgent(ground);
  /** What the next turns do. */
  const scenes: Scene[] = [];
  const turns: { text: string; spec: AgentSpec }[] = [];
  const start = (spec: AgentSpec) => {
    const process = careless.start(spec);
    async function* turn(prompt, signal) {
      turns.push({ text: prompt.text, spec });
      for await (const event of scenes.shift()?.(spec, signal) ?? []) {
        yield event;
        if (event.type === "end") return;
      }
      yield* process.turn(prompt, signal);
    }
    return { ...process, turn };
  };
  const agent = { ...careless, cheapModel: "cheap", start };
  const boot = () => startGateway(ground, { channel: service.connect(), agent, env });
  onTestFinished(clock.install());
  onTestFinished(() => expect(ground.violations).toEqual([]));

  const it = {
    ...{
      clock,
      disk,
      service,
      scenes,
      turns,
      people,
      effects: ground.effects,
      allowed: ground.allowed,
    },
    ...(await boot()),
    async pass(ms = 15_000) {
      let isOver = false;
      clock.after(() => (isOver = true), ms);
      while (!isOver) {
        service.deliver();
        await drain();
        clock.tick(ms);
      }
    },
    /** Leaves a message with the service, and lets no time pass. */
    send(text: string) {
      people.say(OWNER, text);
      return text;
    },
    say(text: string, user = OWNER) {
      people.say(user, text);
      return it.pass();
    },
    /** Kills the gateway, and starts it again after that long. */
    async crash(downMs = 0) {
      await drain();
      clock.cancelAll();
      clock.jump(downMs);
      Object.assign(it, await boot());
      await it.pass();
    },
    shown: (text: string | RegExp) =>
      [...service.screen.values()].filter((message) => message.text.match(text)),
    tap(label: string) {
      const offers = ({ buttons = [] }) => buttons.flat().some((button) => button.label === label);
      people.tap([...service.screen.values()].findLast(offers), label);
      return it.pass();
    },
  };
  return it;
}

export const failing =
  (kind: string, more = {}): Scene =>
  () => [{ type: "end", failure: { kind, message: "The raw error.", ...more } }];
