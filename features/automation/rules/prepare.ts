// What a rule's run is handed beside its prompt or its shell line.

import type { Event, Run } from "../../../core/kernel/index.ts";
import { WordedError } from "../../../core/ports/reason.ts";
import type { Tick } from "../../../core/ports/trigger.ts";
import { fill, formatTime } from "../../../core/ports/wording.ts";
import { isSecretName } from "../../../core/system/secrets.ts";
import { catchUp } from "../../chat/index.ts";
import type { Preparation } from "../../runs/index.ts";
import { ruleStep } from "../../runs/index.ts";
import type { Parts } from "./parts.ts";
import eventsNote from "./prompts/events.md?raw";
import lateNote from "./prompts/late.md?raw";
import replyNote from "./prompts/reply.md?raw";
import { credentialsOf, fillSettings } from "./variables.ts";

/** The runner and the place set these for each run. */
const INHERITED = /^(PATH|HOME|PWD|TMPDIR|SPOTTER_\w+)$/;

function firstOccurrence(events: Iterable<Event>): Event | undefined {
  for (const event of events) if (!event.source.startsWith("manual:")) return event;
  return undefined;
}

/** Programs inherit nothing of `.env`, so a line gets the settings that it names. Secrets need `env`. */
function settingsNamedIn(line: string, { variables, active }: Parts): Record<string, string> {
  const names = [...line.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = ""]) => name);
  const credentials = active.all().flatMap(credentialsOf);
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = variables.get(name);
      const isSecret = isSecretName(name) || credentials.includes(name);
      return value === undefined || INHERITED.test(name) || isSecret ? [] : [[name, value]];
    }),
  );
}

/** Throws if a command cannot have what its rule gives it. */
export async function prepare(parts: Parts, run: Run): Promise<Preparation | undefined> {
  const { kernel, active, evidence, variables, timezone } = parts;
  const mark = ruleStep.of(run);
  if (!mark) return undefined;
  const subject = kernel.runs.get(mark.of ?? run.id) ?? run;
  const { name = "" } = run.rule ?? subject.rule ?? {};
  const rule = active.get(name);
  if (!rule && run.kind === "command" && mark.needsEnv)
    throw new WordedError({
      reason: `The rule ${name} has been deleted, and its env with it.`,
      reasonZh: `规则 ${name} 已被删除，它的 env 也不在了。`,
    });
  const own =
    run.kind === "command"
      ? { ...settingsNamedIn(run.prompt, parts), ...fillSettings(rule?.env ?? {}, variables) }
      : {};
  const env = { ...own, SPOTTER_RULE: name };
  if (mark.stage === "delivery") {
    const file = await evidence.writeResult(run.id, subject.answer ?? "");
    return { env: { ...env, SPOTTER_RESULT: file }, files: [file] };
  }

  const first = firstOccurrence(evidence.behind(subject));
  const isPastGate = rule?.gate && mark.stage !== "gate";
  // A tick, or a person's "run it now", holds nothing to read.
  if (!isPastGate && (rule?.trigger.timed || (!first && run.kind === "agent"))) {
    if (!catchUp.of(run) || !first?.payload) return { env };
    const due = formatTime(Date.parse((first.payload as Tick).due), timezone);
    return { env, note: fill(lateNote, { due, now: formatTime(kernel.now(), timezone) }) };
  }
  const { file, count, attached } = await evidence.write(run.id, evidence.behind(subject));
  return {
    note: fill(mark.stage === "reply" ? replyNote : eventsNote, { file, count }),
    env: { ...env, SPOTTER_EVENTS: file },
    files: [file, ...attached],
  };
}
