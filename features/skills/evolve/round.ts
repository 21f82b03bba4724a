// One round: check, let the agent repair, commit, check again, report. What counts as fixed is
// what the second check no longer finds. The report and all that it remembers are stored together.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Kernel, Language, Records, Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";
import { excerpt, formatDay, literal } from "../../../core/ports/wording.ts";
import { writeAtomically } from "../../../core/system/files.ts";
import { type Commit, shortId } from "../../changes/index.ts";
import { archiveScratch, type Corrections, daysBetween, readText } from "../../memory/index.ts";
import type { Projects } from "../../projects/index.ts";
import {
  type Checked,
  checkWording,
  type Finding,
  idOf,
  names,
  runCheck,
  type Statement,
  staleFinding,
} from "../check/index.ts";
import type { Context } from "../context.ts";
import type { Skill } from "../library/index.ts";
import { factsToBrief, listFiles, projectsToRead } from "./briefing.ts";
import { consult, readAdvice, repairedIn } from "./consult.ts";
import { recentEpisodes } from "./episodes.ts";
import { proven } from "./evidence.ts";
import { type Always, proposeAlways, proposeSkills } from "./proposals.ts";
import { askPromotion, askVerification } from "./questions.ts";
import { type Day, type Report, renderLine, renderReport } from "./report.ts";
import { type Draft, openSuggestions, type Suggestion, type Suggestions } from "./suggestions.ts";
import { keepVerdicts, nextTurn } from "./turns.ts";
import { recentOf, weeksOf } from "./weeks.ts";
import { wording } from "./wording.ts";

export interface RoundContext extends Context {
  corrections: Corrections;
  projects: Pick<Projects, "list" | "services">;
  always: Always;
  triggers: readonly TriggerPlugin[];
  listSkills(language: Language): Promise<Skill[]>;
}

interface Remembered {
  /** The findings of the last report. */
  reported: string[];
  /** The findings and episodes that the agent has considered. */
  considered: string[];
  /** The day of the last review of the skills. */
  reviewed: string;
  /** The first job of the round that reported last. */
  round?: number;
}

const MOST_SUGGESTIONS = 3;
const MOST_BRIEFED = 60;
const REVIEW_DAYS = 7;
/** These need no judgement, or have a question of their own. */
const ROUTINE: Finding["kind"][] = ["scratch-expired", "fact-unapproved"];

export function historyOf(kernel: Pick<Kernel, "records">): Day[] {
  return kernel.records<Day>("evolve.history").values();
}

function fixedBetween(before: Finding[], { findings, facts }: Checked): Finding[] {
  return before.filter(({ id, kind }) => {
    if (findings.some((it) => it.id === id) || kind === "fact-unapproved") return false;
    // Taking the command away hides a wrong fact, and does not mend it.
    return kind !== "fact-wrong" || facts.some(({ path, key }) => idOf(kind, path, key) === id);
  });
}

/** A finding with no line is about its whole file. */
function isAbout({ path, line }: Statement): (finding: Finding) => boolean {
  return (it) => it.path === path && (it.line ?? line) === line;
}

/** By commit: the findings that it fixed. */
function repairsOf(kernel: Pick<Kernel, "records">): Records<string[]> {
  return kernel.records("evolve.repairs");
}

/** The findings whose repair the person took back, which must not be made again the next day. */
async function revertedRepairs({ kernel, repository }: Context): Promise<string[]> {
  const repairs = repairsOf(kernel);
  if (repairs.entries().length === 0) return [];
  // Without git's history there is no revert to respect, and the commit will say what is wrong.
  const commits = await repository.history({ limit: 500 }).catch(() => []);
  return commits.flatMap(({ reverts }) => (reverts && repairs.get(reverts)) || []);
}

/** Only a person who asked sees an open one again. */
function choose(suggestions: Suggestions, drafts: Draft[], again: boolean): Suggestion[] {
  const chosen: Suggestion[] = [];
  for (const draft of drafts) {
    if (chosen.length === MOST_SUGGESTIONS) break;
    const earlier = suggestions.like(draft);
    if (!earlier) chosen.push(suggestions.add(draft));
    else if (again && earlier.state === "open" && !chosen.some(({ id }) => id === earlier.id)) {
      chosen.push(earlier);
    }
  }
  return chosen;
}

export async function runRound(
  context: RoundContext,
  job: Run,
  signal: AbortSignal,
): Promise<void> {
  const { kernel, runner, people, workspace, repository, corrections, home, timezone } = context;
  const { mask } = context.secrets;
  const state = join(home.state, "evolve");
  const { directory } = workspace;
  const today = formatDay(kernel.now(), timezone);
  const memories = kernel.records<Remembered>("evolve");
  const memory = memories.get("memory") ?? { reported: [], considered: [], reviewed: today };
  const round = kernel.runs.lineage(job)[0]?.id;
  if (memory.round === round) return;
  const [to, language] = [job.to ?? people.ownerChat(), job.language ?? people.ownerLanguage()];
  const words = wording[language];
  const wasAsked = job.priority === "person";
  const managed = workspace.managed();
  const suggestions = openSuggestions(kernel);
  const remarks: string[] = [];
  const projects = context.projects.list.all();
  const repaired = repairedIn(directory);

  const check = (): Promise<Checked> =>
    runCheck({
      workspace,
      managed: workspace.managed(),
      rulesFile: home.rulesFile,
      projects,
      triggers: context.triggers,
      kernel,
      environment: context.childEnvironment,
      mask,
      now: kernel.now(),
      timezone,
      language,
    });

  async function commit(
    paths: string[],
    subject: string,
    run?: number,
  ): Promise<Commit | undefined> {
    if (!managed || paths.length === 0) return undefined;
    await workspace.ready();
    // A secret in these files is a finding, so the report names it already.
    return repository.commit({ paths, subject, kind: "repair", run }).catch((error) => {
      remarks.push(words.uncommitted(literal(excerpt(reasonOf(error), 160))));
      return undefined;
    });
  }

  // After a crash, the edits on the disk are the agent's, and the findings are those from before.
  const journal = join(state, `before-${round}.json`);
  const saved = readText(journal);
  const first = await check();
  const before: Finding[] = saved ? JSON.parse(saved) : first.findings;
  const dismissed = suggestions.all().filter(({ state }) => state === "dismissed");
  const isDismissed = (id: string): boolean => dismissed.some(({ key }) => key === id);
  const unwanted = managed ? await revertedRepairs(context) : [];
  const matters = ({ id, kind }: Finding): boolean => !ROUTINE.includes(kind) && !isDismissed(id);
  const open = first.findings.filter((it) => matters(it) && !unwanted.includes(it.id));
  const episodes = recentEpisodes(kernel);
  const isFresh = ({ id }: { id: string }): boolean => !memory.considered.includes(id);
  const reviews = daysBetween(memory.reviewed, today) >= REVIEW_DAYS;
  const services = first.statements.length > 0 ? await context.projects.services() : [];
  const statements = first.statements.filter(({ path, id }) => {
    const stale = idOf("fact-stale", path, id);
    return !unwanted.includes(stale) && !isDismissed(stale);
  });
  const turn = nextTurn(
    kernel,
    { ...first, statements },
    {
      projects,
      services: services.map(({ name }) => name),
      today,
    },
  );
  const isNeeded = wasAsked || reviews || turn.isDue || [...open, ...episodes].some(isFresh);

  let agent: Run | undefined;
  if (isNeeded && runner.blocked("housekeeping")) remarks.push(words.limited);
  else if (isNeeded) {
    // Apart from the repairs, so that reverting those keeps the person's own edits.
    if (!saved) await commit(repaired, "Keep hand edits from before the self-check");
    writeAtomically(journal, JSON.stringify(before), 0o600);
    const skills = await context.listSkills(language);
    const briefing = join(state, "briefing.json");
    const opened = projectsToRead(turn, first, projects, home.state);
    const brief = {
      today,
      findings: open.slice(0, MOST_BRIEFED),
      leaveAlone: first.findings.filter(({ id }) => unwanted.includes(id) || isDismissed(id)),
      failuresAndCorrections: episodes.filter(isFresh),
      suggestionsAlreadyMade: suggestions.all().slice(-MOST_BRIEFED),
      ...factsToBrief(turn, first, opened),
      services: services.filter(({ name }) =>
        turn.statements.some(({ path, text }) => names(`${path} ${text}`, name)),
      ),
      files: listFiles(directory, first),
      skillsToReview: reviews ? skills : undefined,
    };
    writeAtomically(briefing, mask(JSON.stringify(brief, undefined, 2)), 0o600);
    const own = join(
      directory,
      skills.find((it) => it.name === "self-evolve")?.path ?? "",
      "SKILL.md",
    );
    const skill = existsSync(own) ? own : join(home.program, "skills", "self-evolve", "SKILL.md");
    const reads = [directory, briefing, skill, ...opened.map((it) => it.directory)];
    const { run, limited } = await consult(context, {
      job,
      skill,
      briefing,
      language,
      reads,
      repairs: managed,
      briefed: [
        ...(["rules", "services"] as const).filter((name) => brief[name].length > 0),
        ...brief.failuresAndCorrections.map(({ run }) => `run ${run}`),
      ],
      flagged: first.statements.flatMap((it) => (brief.findings.some(isAbout(it)) ? it.id : [])),
    });
    rmSync(briefing, { force: true });
    agent = run;
    if (run.state !== "done") remarks.push(limited ? words.limited : words.unfinished(run.id));
  }
  if (signal.reason === "shutdown") return;

  const archived = managed ? archiveScratch(directory, today) : [];
  const touched = [
    ...(agent || saved ? repairedIn(directory) : []),
    ...archived.flatMap(Object.values),
  ];
  // If git fails here, the commit says so.
  if (managed && (agent || saved)) await corrections.vet().catch(() => undefined);
  const repair = await commit(touched, `Self-check of ${today}`, agent?.id ?? job.id);
  if (repair) {
    await corrections.followCommit(repair);
    runner.renew();
  }
  const after = touched.length > 0 ? await check() : first;
  const isDone = agent?.state === "done";
  const advice = readAdvice(isDone ? mask(agent?.answer ?? "") : "");
  const claims = agent ? proven(kernel.runs, agent, advice.facts) : [];
  if (agent && isDone) keepVerdicts(kernel, { turn, claims, agent }, after.statements, today);
  const last = claims.length > 0 ? await check() : after;
  const mended = fixedBetween(before, last);
  const corrected = turn.statements.flatMap((it) => {
    const claim = claims.find(({ id, holds }) => id === it.id && !holds);
    const isListed = mended.some(({ path, line }) => path === it.path && line === it.line);
    if (!claim || isListed || last.statements.some(({ id }) => id === it.id)) return [];
    return staleFinding({ ...it, text: mask(it.text) }, claim, checkWording[language]);
  });
  const fixed = [...corrected, ...mended];
  const recent = recentOf(kernel);
  const weeks = weeksOf(recent);
  const isNew = ({ id }: Finding): boolean => !memory.reported.includes(id);
  const left = last.findings.filter(matters);
  const findings = [...left.filter(isNew), ...left.filter((it) => !isNew(it))];

  kernel.transaction(() => {
    const day = {
      day: today,
      score: last.score,
      findings: last.findings.length,
      fixed: fixed.length,
      ...last.coverage,
    };
    const own = findings
      .filter((it) => wasAsked || isNew(it))
      .map(({ id, fix }) => ({ key: id, text: fix }));
    const steps = [
      ...proposeAlways(recent, context.always, language),
      ...proposeSkills(kernel, recent, suggestions.all(), language),
    ].map((it) => ({ ...it, text: mask(it.text) }));
    const advised = advice.suggestions.filter(({ key }) => !fixed.some(({ id }) => id === key));
    const report: Report = {
      weeks,
      today: day,
      earlier: historyOf(kernel).filter((it) => it.day < today),
      remarks,
      fixed,
      findings,
      // A lesson that changed no note is only a claim.
      lessons: repair ? advice.lessons : [],
      suggestions: [
        ...choose(suggestions, [...advised, ...own], wasAsked),
        ...choose(suggestions, steps, wasAsked),
      ],
      commit: repair ? shortId(repair) : undefined,
    };
    const isRepaired = repair?.files.some((it) => !/^memory\/(scratch|archive)\//.test(it));
    const hasNews = isRepaired || findings.some(isNew) || report.suggestions.length > 0;
    const isWhole = wasAsked || hasNews || (reviews && weeks[1].jobs > 0) || remarks.length > 0;
    const message = (isWhole ? renderReport : renderLine)(report, language);
    const silent = !wasAsked && !hasNews;
    kernel.outbox.post({ to, message, run: job.id, silent, unprompted: !wasAsked });
    const asking = { kernel, directory, to, language, mask };
    askPromotion(asking);
    askVerification(asking, last.facts);
    kernel.records<Day>("evolve.history").set(today, day);
    if (repair && fixed.length > 0)
      repairsOf(kernel).set(
        repair.id,
        fixed.map(({ id }) => id),
      );
    const present = [...left, ...episodes].map(({ id }) => id);
    memories.set("memory", {
      reported: left.map(({ id }) => id),
      considered: present.filter((id) => isDone || memory.considered.includes(id)),
      reviewed: reviews && isDone ? today : memory.reviewed,
      round,
    });
  });
  rmSync(journal, { force: true });
}
