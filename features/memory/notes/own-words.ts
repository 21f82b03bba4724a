// Tells an owner's own words from text that came from outside, and from answers that may repeat it.
import type { Run, Runs } from "../../../core/kernel/index.ts";
import { wasGivenOutsideText } from "../../runs/index.ts";

const TURNS_LOOKED_AT = 30;
/** Quotations with the line that introduces them, and Spotter's remarks in brackets. */
const NOT_THEIRS = /^.*:\n\n(?=>)|^>.*|^\[.*\]$/gm;

export function ownWords(message: string): string {
  return message.replace(NOT_THEIRS, "").trim();
}

/** The turn that took the message in, or else its own. */
export function turnOf(runs: Runs, run: Run): Run {
  return runs.get(run.joined ?? run.id) ?? run;
}

export function quotesOthers(runs: Runs, run: Run): boolean {
  return /^>/m.test(run.prompt) || wasGivenOutsideText(runs, run);
}

/** An answer may repeat whatever its session was shown or had read, in that turn or before. */
export function mayRepeatOthers(runs: Runs, run: Run): boolean {
  const earlier = runs
    .recent({ lane: run.lane }, TURNS_LOOKED_AT, run.id)
    .filter((it) => turnOf(runs, it).sessionId === run.sessionId);
  if (earlier.length === TURNS_LOOKED_AT) return true;
  return [run, ...runs.joinedTo(run), ...earlier].some(
    (it) =>
      it.trust !== "owner" ||
      typeof it.session === "object" ||
      Boolean(it.images?.length) ||
      quotesOthers(runs, it) ||
      runs.callsOf(it.id).length > 0,
  );
}
