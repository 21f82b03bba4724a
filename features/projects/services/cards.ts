// What /services shows, with its buttons.
import type { Reply } from "../../../core/domain/index.ts";
import type { CommandButton, Language, Message } from "../../../core/kernel/index.ts";
import { fence, literal } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { labelOf, type Service, type ServiceState } from "./service.ts";
import { VERBS } from "./targets.ts";
import { wording } from "./wording.ts";

const MARKS = { up: "🟢", down: "🔴", unknown: "⚪" };
const LOG_LINES = 25;
const LOG_CHARACTERS = 2500;
const ROWS_WITH_VERBS = 5;
const MOST_BUTTONS = 30;

function describe(service: ServiceState, language: Language): string {
  const { state, detail } = service;
  const word = wording[language].states[state];
  const more = detail && detail !== state ? ` · ${literal(detail)}` : "";
  return `${MARKS[state]} **${literal(labelOf(service))}** ${word}${more}`;
}

function buttonsOf(service: ServiceState, language: Language, named = false): CommandButton[] {
  const { state, verbs } = service;
  const label = labelOf(service);
  const idle = { up: ["start"], down: verbs.includes("start") ? ["stop", "restart"] : ["stop"] };
  const pointless = ["status", ...(state === "unknown" ? [] : idle[state])];
  return VERBS.filter((verb) => verbs.includes(verb) && !pointless.includes(verb)).map((verb) => ({
    label: `${wording[language].verbs[verb]}${named ? ` ${label}` : ""}`,
    command: `/services ${verb} ${label}`,
  }));
}

export function panel(states: ServiceState[], language: Language): Reply {
  if (states.length === 0) return wording[language].none;
  const names = states
    .slice(0, MOST_BUTTONS)
    .map(labelOf)
    .map((label) => ({ label, command: `/services status ${label}` }));
  const rows =
    states.length > ROWS_WITH_VERBS
      ? inGroupsOf(3, names)
      : states.map((it) => buttonsOf(it, language, states.length > 1));
  const refresh = [{ label: wording[language].refresh, command: "/services" }];
  return {
    text: states.map((it) => `- ${describe(it, language)}`).join("\n"),
    buttons: [...rows.filter((row) => row.length > 0), refresh],
  };
}

export function card(state: ServiceState, language: Language, lead?: string): Message {
  const { refresh } = wording[language];
  const again = { label: refresh, command: `/services status ${labelOf(state)}` };
  return {
    text: [lead, describe(state, language)].filter(Boolean).join("\n\n"),
    buttons: [[...buttonsOf(state, language), again]],
  };
}

export function logs(service: Service, output: string, language: Language): Reply {
  if (!output) return wording[language].noLogs;
  const tail = output.split("\n").slice(-LOG_LINES).join("\n").slice(-LOG_CHARACTERS);
  const file = { name: `${service.name}.log`, kind: "file" as const, text: output };
  return {
    text: `**${literal(labelOf(service))}**\n${fence(tail.toWellFormed())}`,
    file: tail === output ? undefined : file,
  };
}
