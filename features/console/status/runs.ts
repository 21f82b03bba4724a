// The open runs that `/status` names: those under way, and the front of the queue.
import type { CommandButton, Run } from "../../../core/kernel/index.ts";
import { projectOf } from "../../../core/ports/people.ts";
import { formatDuration, literal } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { titleOf } from "../../runs/index.ts";
import type { Words } from "./wording.ts";

const MOST_NOT_BEGUN = 12;
/** Each has a button, and a chat service refuses a message with too many. */
const MOST = 45;
const IN_A_ROW = 3;

function listed(open: Run[]): Run[] {
  const isUnderWay = ({ state }: Run): boolean => state === "running" || state === "waiting";
  const notBegun = open.filter((run) => !isUnderWay(run)).slice(0, MOST_NOT_BEGUN);
  return [...open.filter(isUnderWay), ...notBegun].slice(0, MOST);
}

export function describeRuns(open: Run[], now: number, words: Words): string {
  const lines = listed(open).map((run) => {
    const age = formatDuration(now - (run.startedAt ?? run.createdAt));
    const project = projectOf(run);
    const facts = [project && literal(project), words.states[run.state], age].filter(Boolean);
    return `- #${run.id} ${titleOf(run)} (${facts.join(", ")})`;
  });
  if (open.length > lines.length) lines.push(`- ${words.more(open.length - lines.length)}`);
  return lines.join("\n") || words.idle;
}

export function stopButtons(open: Run[], words: Words): CommandButton[][] {
  const all = listed(open).map(({ id }) => ({
    label: `${words.stop} #${id}`,
    command: `/stop ${id}`,
  }));
  return inGroupsOf(IN_A_ROW, all);
}
