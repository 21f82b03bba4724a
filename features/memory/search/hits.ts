// What a search gives: passages with where, when and by whom they were said, and the turns around.
import { excerpt, formatTime } from "../../../core/ports/wording.ts";
import { oneLine, type Passage, snippet } from "./passages.ts";
import type { Fit } from "./rank.ts";
import type { Bounds, Row, SearchIndex } from "./store.ts";

export interface Said {
  /** A note's path in the workspace, or `run N`. */
  source: string;
  line?: number;
  speaker?: Passage["speaker"];
  text: string;
  /** It comes from work that was fed by outside text. */
  outside: boolean;
}

export interface Hit extends Said {
  /** Whose conversation it was. */
  account?: string;
  /** `YYYY-MM-DD`. */
  date: string;
  /** `HH:MM`, of a message. */
  time?: string;
  /** The name of the folder that was worked in, unless it was the workspace. */
  project?: string;
  fit?: Fit;
  before: Said[];
  after: Said[];
}

const [SHOWN, SHOWN_AROUND] = [240, 160];

function saidOf({ source, line, speaker, outside }: Row, text: string): Said {
  return {
    source,
    line: line ?? undefined,
    speaker: speaker ?? undefined,
    text,
    outside: outside === 1,
  };
}

/** The passage whole, and by itself. */
export function hitOf(row: Row, timezone: string): Hit {
  return {
    ...saidOf(row, oneLine(row.text)),
    account: row.account ?? undefined,
    date: row.day,
    time: row.speaker ? formatTime(row.at, timezone).slice(11) : undefined,
    project: row.project ?? undefined,
    before: [],
    after: [],
  };
}

/** The part of it that fits the terms, and what was said around it. */
export function excerptOf(
  index: SearchIndex,
  row: Row,
  terms: string[],
  bounds: Bounds,
): Pick<Hit, "text" | "before" | "after"> {
  const beside = (side: -1 | 1, most: number): Said[] =>
    index
      .beside(row, side, most, bounds, true)
      .map((it) => saidOf(it, excerpt(oneLine(it.text), SHOWN_AROUND)));
  // After a question come the advice, and then the decision.
  const after = beside(1, row.speaker ? 2 : 1);
  return { text: snippet(row.text, terms, SHOWN), before: beside(-1, 1), after };
}
