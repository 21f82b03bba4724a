// Takes the notes in turn for the agent to verify, the oldest check first, and keeps its verdicts.
import { basename } from "node:path";
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import type { Project } from "../../../core/ports/people.ts";
import { daysBetween } from "../../memory/index.ts";
import {
  type Checked,
  type Contradiction,
  digest,
  names,
  projectsIn,
  type Statement,
  verdictLookup,
  verdictsOf,
} from "../check/index.ts";

export interface Turn {
  statements: Statement[];
  /** A note that speaks of a project, a rule or a service has waited long enough to be worth a run. */
  isDue: boolean;
}

/** What the agent says of a statement. */
export interface Claim extends Contradiction {
  id: string;
  holds: boolean;
}

const MOST = { notes: 8, statements: 80 };
const AGAIN_DAYS = 7;

export function nextTurn(
  kernel: Pick<Kernel, "records">,
  { notes, statements, rules }: Checked,
  { projects, services, today }: { projects: Project[]; services: string[]; today: string },
): Turn {
  const verdictOf = verdictLookup(kernel);
  const dayOf = (it: Statement): string => verdictOf(it)?.day ?? "";
  const things = [...services, ...rules.map(({ name }) => name)];
  const checkable = new Set(
    notes
      .filter(({ kind }) => kind === "memory")
      .filter(({ path, text }) => {
        const whole = `${basename(path)}\n${text}`;
        return projectsIn(whole, projects).length > 0 || things.some((it) => names(whole, it));
      })
      .map(({ path }) => path),
  );
  const isDue = (it: Statement): boolean =>
    checkable.has(it.path) && (!dayOf(it) || daysBetween(dayOf(it), today) >= AGAIN_DAYS);
  const ordered = statements.toSorted(
    (one, other) =>
      Number(isDue(other)) - Number(isDue(one)) || dayOf(one).localeCompare(dayOf(other)),
  );
  const paths = [...new Set(ordered.map(({ path }) => path))].slice(0, MOST.notes);
  const taken = ordered.filter(({ path }) => paths.includes(path)).slice(0, MOST.statements);
  return { statements: taken, isDue: taken.some(isDue) };
}

/** `present` are the statements that the notes hold now. Verdicts on any other are dropped. */
export function keepVerdicts(
  kernel: Pick<Kernel, "records" | "events" | "transaction">,
  { turn, claims, agent }: { turn: Turn; claims: Claim[]; agent: Run },
  present: Statement[],
  day: string,
): void {
  const records = verdictsOf(kernel);
  const ids = new Set(present.map(({ id }) => id));
  const contradiction = ({ id, evidence, found }: Claim): number =>
    kernel.events.record({
      source: "evolve",
      key: digest(agent.id, id),
      type: "spotter.contradiction",
      trust: "owner",
      payload: { evidence, found },
    }).id;
  kernel.transaction(() => {
    for (const path of new Set(turn.statements.map((it) => it.path))) {
      const verdicts = new Map(Object.entries(records.get(digest(path)) ?? {}));
      for (const { id } of turn.statements.filter((it) => it.path === path && ids.has(it.id))) {
        const claim = claims.find((it) => it.id === id);
        // What was found wrong stays so until there is evidence for it.
        const earlier = verdicts.get(id)?.holds === false ? verdicts.get(id) : {};
        const event = claim && !claim.holds ? contradiction(claim) : undefined;
        verdicts.set(id, { ...(claim ? { holds: claim.holds, event } : earlier), day });
      }
      records.set(digest(path), Object.fromEntries([...verdicts].filter(([id]) => ids.has(id))));
    }
  });
}
