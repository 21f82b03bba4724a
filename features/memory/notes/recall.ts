// What bears on an owner's message goes along with it, unasked: a few lines, in a direct chat only,
// and never text that may have come from outside. The message does not wait for an index to be built.
import { setTimeout as sleep } from "node:timers/promises";
import type { Base } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import { slashCommandOf } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import { asContext } from "../../../core/ports/context.ts";
import { fill } from "../../../core/ports/wording.ts";
import { scan } from "../../changes/index.ts";
import type { RunHooks } from "../../runs/index.ts";
import { essence, type Hit, type Said, type Search, withoutSmallTalk } from "../search/index.ts";
import { headOf, keyOf } from "./finding.ts";
import { toldFiles } from "./layout.ts";
import type { Notes } from "./notes.ts";
import { mayRepeatOthers, ownWords, quotesOthers, turnOf } from "./own-words.ts";
import recalled from "./prompts/recalled.md?raw";

export const MOST_HITS = 3;
const PATIENCE_MS = 250;
/** The share of a message that a passage must hold, if it has 1, 2, or more of its words. */
const LEAST_SHARE = [0.9, 0.4, 0.25];

/** The hits that hold enough of the message, best first. Small talk has none. */
export async function bearingOn(search: Search, message: string): Promise<Hit[]> {
  const query = withoutSmallTalk(ownWords(message.slice(0, 4000)));
  if (!essence(query)) return [];
  return (await search.find(query)).filter(({ fit = { share: 0, words: 0 }, speaker, text }) => {
    const least = LEAST_SHARE[Math.min(fit.words, LEAST_SHARE.length) - 1] ?? 1;
    // One word is enough only for a note, and the same words said before tell nothing.
    const isTelling = (fit.words > 1 || !speaker) && essence(text) !== essence(message);
    return isTelling && fit.share >= least;
  });
}

function isOwnersMessage(run: Run): boolean {
  return run.kind === "agent" && run.priority === "person" && seesPrivate(run);
}

export function addRecall(base: Base, { search, corrections }: Notes, hooks: RunHooks): void {
  const { kernel, home, secrets } = base;
  /** By lane, what its session has been given. */
  const given = new Map<string, { session?: string; keys: Set<string> }>();

  /** A stopped order is withdrawn, and so is a message that its turn took in. */
  function isFit({ source, speaker, text, outside }: Said, session: string | undefined): boolean {
    if (outside || scan(text).length > 0 || corrections.isRetired(text)) return false;
    if (!speaker) return !toldFiles(home.workspace).includes(source);
    const run = kernel.runs.get(Number(source.replace("run ", "")));
    if (!run || !isOwnersMessage(run) || quotesOthers(kernel.runs, run)) return false;
    const turn = turnOf(kernel.runs, run);
    if (turn.state !== "done" || run.state !== "done") return false;
    if (session && turn.sessionId === session) return false;
    return speaker === "person" || !mayRepeatOthers(kernel.runs, turn);
  }

  async function recall(run: Run): Promise<string | undefined> {
    const finding = bearingOn(search, run.prompt);
    const hits = await Promise.race([finding, sleep(PATIENCE_MS, [], { ref: false })]);
    const session = kernel.runs.get(run.id)?.sessionId;
    const before = given.get(run.lane);
    const keys = before && before.session === session ? before.keys : new Set<string>();
    given.set(run.lane, { session, keys });
    const lines = hits
      .filter((hit) => isFit(hit, session))
      .slice(0, MOST_HITS)
      // The person's next words may be the decision.
      .flatMap((hit) => [
        hit,
        ...hit.after.filter((it) => it.speaker === "person" && isFit(it, session)),
      ])
      .filter((said) => !keys.has(keyOf(said)) && keys.add(keyOf(said)))
      .map((said) => `- ${headOf(said)}: ${secrets.mask(said.text)}`);
    if (lines.length === 0) return undefined;
    return asContext(
      fill(recalled, { lines: lines.join("\n").replace(/<(?=[\s/]*recalled)/gi, "&lt;") }),
    );
  }

  hooks.prepare.add("recall", async (run) => {
    const isNew = !run.acted && !run.continues && !slashCommandOf(run.prompt);
    const note = isNew && isOwnersMessage(run) ? await recall(run) : undefined;
    return note ? { note } : undefined;
  });
  hooks.session.add("recall", ({ lane }) => void given.delete(lane));
}
