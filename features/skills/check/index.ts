// The self-check's mechanical half. It needs no model and no gateway, and changes nothing.

import { existsSync, readFileSync } from "node:fs";
import type { Kernel, Language } from "../../../core/kernel/index.ts";
import type { Project } from "../../../core/ports/people.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";
import { excerpt, formatDay } from "../../../core/ports/wording.ts";
import { parseRules } from "../../automation/index.ts";
import { scan } from "../../changes/index.ts";
import { expiredScratch, overCap } from "../../memory/index.ts";
import { listSkills, type SkillFolders } from "../library/index.ts";
import {
  compareFacts,
  type Fact,
  factApprovals,
  factsIn,
  findUnapprovedFacts,
  type Verifying,
} from "./facts.ts";
import { type Finding, finding, scoreOf, WEIGHTS } from "./finding.ts";
import { findCostSpikes, findRuleFaults, RULES } from "./ledger.ts";
import { findDeadLinks } from "./links.ts";
import { type Note, readNotes } from "./notes.ts";
import { comparePorts } from "./ports.ts";
import { compareSchedules, type RuleText } from "./schedules.ts";
import { findSkillFaults } from "./skills.ts";
import {
  type Coverage,
  coverageOf,
  findStaleStatements,
  type Statement,
  statementsIn,
  verdictLookup,
} from "./statements.ts";
import { compareTargets } from "./targets.ts";
import { findTodoFaults } from "./todos.ts";
import { type Phrases, wording } from "./wording.ts";

export { type Fact, factApprovals } from "./facts.ts";
export { digest, type Finding, idOf, WEIGHTS } from "./finding.ts";
export { hasFailed, runsSince } from "./ledger.ts";
export { MANUALS } from "./notes.ts";
export {
  type Contradiction,
  type Coverage,
  type Statement,
  staleFinding,
  statementsIn,
  verdictLookup,
  verdictsOf,
} from "./statements.ts";
export { filesOfProject, names, projectsIn } from "./subjects.ts";
export { wording as checkWording } from "./wording.ts";

export interface CheckNeeds extends Omit<Verifying, "workspace" | "approvals"> {
  workspace: SkillFolders;
  /** Caps and expiry hold only where Spotter may keep order. */
  managed: boolean;
  rulesFile: string;
  projects?: Project[];
  triggers: readonly TriggerPlugin[];
  /** Only read. Unset where no gateway has ever run. */
  kernel?: Kernel;
  now: number;
  timezone: string;
  language: Language;
}

export interface Checked {
  score: number;
  /** The weightiest first. */
  findings: Finding[];
  coverage: Coverage;
  facts: Fact[];
  notes: Note[];
  statements: Statement[];
  rules: RuleText[];
}

function findUnsafeText(notes: Note[], words: Phrases): Finding[] {
  return notes.flatMap(({ path, text }) =>
    scan(text, path)
      .filter((it) => !it.isMention)
      .map(({ kind, line, what }) =>
        finding("unsafe-text", { path, line }, `${kind} ${what}`, words.unsafe(kind, path, line)),
      ),
  );
}

function findOverflow(directory: string, today: string, words: Phrases): Finding[] {
  return [
    ...overCap(directory).map(({ path, size, cap }) =>
      finding("over-cap", { path }, "", words.cap(path, size, cap)),
    ),
    ...expiredScratch(directory, today).map((path) =>
      finding("scratch-expired", { path }, "", words.expired(path)),
    ),
  ];
}

export async function runCheck(needs: CheckNeeds): Promise<Checked> {
  const { workspace, kernel, timezone, language, mask, projects = [] } = needs;
  const { directory } = workspace;
  const words = wording[language];
  const today = formatDay(needs.now, timezone);
  const notes = readNotes(directory);
  const facts = factsIn(directory, notes);
  const content = existsSync(needs.rulesFile) ? readFileSync(needs.rulesFile) : "";
  const { rules, problems } = parseRules(content, needs.triggers);
  const verifying = { ...needs, workspace: directory, approvals: kernel && factApprovals(kernel) };
  const statements = statementsIn(notes);
  const current = notes.filter(({ kind }) => kind === "manual" || kind === "memory");
  const comparisons = [
    // Half a file would make every rule after the slip look deleted.
    ...(problems.length > 0 ? [] : await compareSchedules(rules, notes, words)),
    ...(await comparePorts(current, projects, words)),
    ...(await compareTargets(directory, current, projects, words)),
    ...(await compareFacts(facts, verifying, words)),
  ];
  const faults = comparisons.flatMap(({ fault }) => fault ?? []);
  const unexplained = statements.filter(
    (it) => !faults.some(({ path, line }) => path === it.path && line === it.line),
  );
  const all = [
    ...problems.map(({ line, message }) =>
      finding(
        "rules-invalid",
        { ...RULES, line },
        message.en,
        words.rules(`${excerpt(message[language], 200)}${language === "zh" ? "。" : "."}`),
      ),
    ),
    ...findUnsafeText(notes, words),
    ...findSkillFaults(await listSkills(workspace, language), notes, words),
    ...(await findDeadLinks(directory, notes, words)),
    ...(await findTodoFaults(directory, today, words)),
    ...faults,
    ...(kernel ? findStaleStatements(kernel, unexplained, words) : []),
    ...(needs.managed ? findOverflow(directory, today, words) : []),
    ...(kernel ? findRuleFaults(kernel, rules, words) : []),
    ...(kernel ? findCostSpikes(kernel, timezone, words) : []),
    ...findUnapprovedFacts(facts, verifying, words),
  ];
  const findings = [...new Map(all.map((it) => [it.id, it])).values()]
    .map((it) => ({ ...it, message: mask(it.message), fix: mask(it.fix) }))
    .sort((one, other) => WEIGHTS[other.kind] - WEIGHTS[one.kind]);
  const coverage = coverageOf(statements, comparisons, verdictLookup(kernel), today);
  return { score: scoreOf(findings), findings, coverage, facts, notes, statements, rules };
}
