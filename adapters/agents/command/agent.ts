// Any program as an agent: started for each turn, with the prompt on stdin and the answer on stdout.
import { stripVTControlCharacters } from "node:util";
import type { Agent, AgentProcess, AgentSpec, Prompt } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { briefed, briefing, withSkill } from "../briefing.ts";
import { inspectCommand, needsCommand, shown, startProgram } from "../program.ts";
import { type End, TurnEvents } from "../turn-events.ts";

/** Characters. A program that prints more is taken to be in a loop. */
const MOST_OUTPUT = 1_000_000;
/** `EX_TEMPFAIL`, by which a program says that its quota is spent. */
const QUOTA_SPENT = 75;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code that a chunk cut in two.
const OPEN_ESCAPE = /\x1b(\[[\d;?]*)?$/;

export function openCommand(environment: Environment): Agent {
  return {
    announcesCalls: false,
    forgets: true,
    start: (spec) => start(spec, environment),
    inspect: async (profile, language) => inspectCommand("command", profile, environment, language),
  };
}

function start(spec: AgentSpec, environment: Environment): AgentProcess {
  const closing = new AbortController();
  let running = Promise.resolve();
  return {
    turn(prompt, signal) {
      const events = new TurnEvents();
      running = run(spec, environment, prompt, events, AbortSignal.any([signal, closing.signal]))
        .catch((error): End => ({ failure: { kind: "other", message: reasonOf(error) } }))
        .then((end) => events.end(end));
      return events;
    },
    usable: () => !closing.signal.aborted,
    busy: () => false,
    close() {
      closing.abort();
      return running;
    },
  };
}

async function run(
  spec: AgentSpec,
  environment: Environment,
  prompt: Prompt | undefined,
  events: TurnEvents,
  signal: AbortSignal,
): Promise<End> {
  const { command, place, model } = spec;
  if (!command?.length) {
    return { failure: { kind: "unavailable", message: needsCommand("command") } };
  }
  const images = await Promise.all(
    (prompt?.images ?? []).map((it) => place.upload?.(it, spec.directory) ?? it),
  );
  const text = [await withSkill(spec, prompt?.text ?? ""), ...images].join("\n");
  const input = briefed(await briefing(spec), text);
  if (signal.aborted) return { stopped: true };

  const program = startProgram(spec, environment, command, {
    env: { NO_COLOR: "1", SPOTTER_MODEL: model },
  });
  const stop = (): void => void program.end();
  signal.addEventListener("abort", stop);
  program.stdin.end(`${input}\n`);
  let length = 0;
  let open = "";
  for await (const chunk of program.stdout.setEncoding("utf8")) {
    if (length > MOST_OUTPUT) continue;
    length += chunk.length;
    if (length > MOST_OUTPUT) stop();
    const output = open + chunk;
    open = OPEN_ESCAPE.exec(output)?.[0] ?? "";
    const plain = stripVTControlCharacters(output.slice(0, output.length - open.length));
    if (plain) events.push({ type: "text", text: plain });
  }
  const { code, how, missing, complained } = await program.exited;
  signal.removeEventListener("abort", stop);

  const name = literal(excerpt(shown(command)));
  if (signal.aborted) return { stopped: true };
  if (length > MOST_OUTPUT) {
    const message = `${name} printed more than a million characters, and was ended.`;
    return { failure: { kind: "other", message } };
  }
  // A pipeline exits with 0 also when its first program failed.
  if (code === 0 && (length > 0 || !complained)) return {};
  const kind = missing ? "unavailable" : code === QUOTA_SPENT ? "usage_limit" : "other";
  return {
    failure: { kind, message: `${name} ${code === 0 ? "gave no answer, and " : ""}${how}` },
  };
}
