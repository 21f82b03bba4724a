// Runs a rule's shell line. The line is the owner's own; outside text reaches it only in files.

import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { rethrow } from "../../../core/domain/index.ts";
import { fence, formatDuration } from "../../../core/ports/wording.ts";
import { afterAwake } from "../../../core/system/timers.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import { newToken } from "./launch.ts";
import type { Parts } from "./parts.ts";
import { wording } from "./wording.ts";

const MOST_OUTPUT = 1_000_000;
const ERROR_TAIL = 1500;
/** A service that the command started may hold its output open for ever. */
const LAST_WORDS_MS = 250;

function collect(stream: Readable, onData: () => void): { text(): string; ended: Promise<void> } {
  let text = "";
  let isCut = false;
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    text += chunk;
    if (text.length > MOST_OUTPUT) [text, isCut] = [text.slice(-MOST_OUTPUT), true];
    onData();
  });
  const ended = new Promise<void>((resolve) => stream.once("close", resolve).once("end", resolve));
  return { text: () => `${isCut ? "[…]\n" : ""}${text}`.trim(), ended };
}

export async function runCommand(parts: Parts, attempt: Attempt): Promise<Outcome> {
  const { kernel, hooks, profiles, places } = parts;
  const { run, signal } = attempt;
  const setup = profiles.setup(run);
  const place = await places.choose(await profiles.place(run, setup));
  if (place === "busy") throw new Error("There is no free place to run the command.");
  // A shell line may do harm without the variables that it was written for.
  const preparations = await hooks.prepare.failing(rethrow).gather(run);
  if (signal.aborted) return {};

  attempt.token = newToken();
  const prepared = preparations.map(({ env }) => env);
  kernel.runs.markActed(run.id);
  const child = place.launch({
    program: "/bin/sh",
    args: ["-c", run.prompt],
    directory: setup.directory,
    env: Object.assign({}, parts.cli.env, ...prepared, run.env, { SPOTTER_TOKEN: attempt.token }),
    reads: preparations.flatMap(({ files }) => files ?? []),
  });
  child.stdin.on("error", () => {}).end(); // The command need not read its input.
  const [output, errors] = [
    collect(child.stdout, attempt.touch),
    collect(child.stderr, attempt.touch),
  ];
  signal.addEventListener("abort", () => void child.end());
  let isOverdue = false;
  const { timeoutMs = Infinity } = run;
  const limit = afterAwake(timeoutMs, () => {
    isOverdue = true;
    void child.end();
  });
  const exit = await child.exited.finally(limit.clear);
  await Promise.race([Promise.all([output.ended, errors.ended]), sleep(LAST_WORDS_MS)]);
  if (signal.aborted || isOverdue) await child.end();
  if (exit.code === 0 && !isOverdue) return { answer: output.text() };

  const ending = isOverdue
    ? wording[run.language ?? "en"].overdue(formatDuration(timeoutMs))
    : (exit.error ?? (exit.signal ? `Ended by ${exit.signal}.` : `Exit code ${exit.code}.`));
  const said = [output, errors]
    .map((it) => it.text().slice(-ERROR_TAIL))
    .filter(Boolean)
    .join("\n");
  return { failure: { kind: "other", message: said ? `${ending}\n${fence(said)}` : ending } };
}
