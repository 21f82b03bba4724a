// The next steps that the ledger suggests: an Always for what is allowed again and again, and a skill
// for what is asked again and again.
import type { Kernel, Language, Question, Run } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { scan } from "../../changes/index.ts";
import { essence } from "../../memory/index.ts";
import type { Runs } from "../../runs/index.ts";
import { digest } from "../check/index.ts";
import { isCorrection, isOwnersRequest, resembles } from "./episodes.ts";
import type { Draft } from "./suggestions.ts";
import type { Recent } from "./weeks.ts";
import { wording } from "./wording.ts";

export type Always = Pick<Runs["always"], "add" | "all">;
type Standing = Parameters<Always["add"]>[0];

const ALLOWED = 5;
const ASKED = 3;
const MOST_REQUESTS = 300;
/** In bytes, so that it is five characters of Chinese: less is "go on" or "thanks". */
const SHORTEST_REQUEST = 15;

/** What the question's own Always button would have stored. Nothing if it had none. */
export function standingOf(question: Question | undefined): Standing | undefined {
  if (question?.destructive || !question?.options.some(({ id }) => id === "always"))
    return undefined;
  const { standing } = Object(question.data) as { standing?: Standing };
  return standing?.holder === "owner" ? standing : undefined;
}

export function proposeAlways({ approvals }: Recent, always: Always, language: Language): Draft[] {
  const keyOf = (it: Standing): string =>
    digest("always", it.directory, it.agent, it.holder, it.covers);
  const granted = new Set(always.all().map(([, it]) => keyOf(it)));
  const allowed = new Map<string, Question[]>();
  for (const question of approvals) {
    const standing = standingOf(question);
    if (!standing) continue;
    const key = keyOf(standing);
    // A denial starts the count again, and so does an Always that was since revoked.
    const isOnce = ["allow", "turn"].includes(question.answer?.option ?? "");
    allowed.set(key, isOnce ? [...(allowed.get(key) ?? []), question] : []);
  }
  return [...allowed].flatMap(([key, questions]) => {
    const last = questions.at(-1);
    const standing = standingOf(last);
    if (!standing || questions.length < ALLOWED || granted.has(key)) return [];
    const text = wording[language].always(standing.covers, standing.directory, questions.length);
    return { key, text, grants: last?.id };
  });
}

export function proposeSkills(
  kernel: Pick<Kernel, "runs">,
  { runs }: Recent,
  made: Draft[],
  language: Language,
): Draft[] {
  const isRequest = (run: Run): boolean =>
    isOwnersRequest(run) &&
    run.state === "done" &&
    run.continues === undefined &&
    // More lines may quote outside text, which must not become an order.
    /^[^/\n][^\n]{0,300}$/.test(run.prompt.trim()) &&
    Buffer.byteLength(essence(run.prompt)) >= SHORTEST_REQUEST &&
    !isCorrection(run.prompt);
  const groups: [Run, ...Run[]][] = [];
  for (const run of runs.filter(isRequest).slice(-MOST_REQUESTS)) {
    const group = groups.find(([first]) => resembles(first, run));
    if (group) group.push(run);
    else groups.push([run]);
  }
  const short = ({ prompt }: Run): string => excerpt(prompt, 100);
  const usesSkill = (run: Run): boolean =>
    kernel.runs.callsOf(run.id).some(({ tool }) => tool === "Skill");
  return groups
    .filter((group) => group.length >= ASKED && !group.some(usesSkill))
    .sort((one, other) => other.length - one.length)
    .flatMap((group) => {
      const earlier = made.find(({ key }) =>
        group.some((it) => key === digest("skill", short(it))),
      );
      if (earlier) return earlier;
      const request = short(group.at(-1) ?? group[0]);
      const text = wording[language].skill(request, group.length);
      return scan(text).length === 0 ? { key: digest("skill", request), text } : [];
    });
}
