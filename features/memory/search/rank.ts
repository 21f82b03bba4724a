// Ranks notes and conversations alike: by BM25, with the scores of a passage's neighbours and of its
// session added, since an answer seldom repeats the words of its question. Age counts for nothing.
// The index only names candidates, so the work does not grow with the history.
import type { Bounds, Row, SearchIndex } from "./store.ts";
import { essence } from "./terms.ts";

/** How much of the query a passage holds. */
export interface Fit {
  /** From 0 to 1. Rare terms count for more. */
  share: number;
  words: number;
}

export interface Ranked {
  row: Row;
  score: number;
  fit: Fit;
}

export interface Asked {
  text: string;
  /** With their weights. */
  terms: Map<string, number>;
  bounds: Bounds;
  limit: number;
  isLasting(source: string): boolean;
}

interface Term {
  /** It ends in `*` if it stands for the words that begin with it. */
  term: string;
  weight: number;
  /** It is no date, and no mere part of a Chinese word. */
  isWord: boolean;
  ids: number[];
  /** Older passages hold it too. */
  isCut: boolean;
}

/** How many ids a query reads, for all its terms and for one. */
const [MOST_IDS, MOST_IDS_OF_A_TERM] = [16_000, 500];
/** How many candidates are read with their neighbours, beyond those asked for. */
const SPARE = 20;
/** What a neighbour's score counts for, by its distance. */
const BEFORE = [0.4, 0.2];
const AFTER = [0.3, 0.15];
/** The same while only ids are known, and what the session's score counts for. */
const ADJACENT = 0.2;
const SESSION = 0.5;
/** BM25's `k1` and `b`. */
const [SATURATION, LENGTH] = [1.2, 0.75];

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const isDate = (term: string): boolean => term.startsWith("§");

/** The terms by falling weight, and the passages that hold the most weight. */
function candidates(index: SearchIndex, { terms: asked, bounds, limit }: Asked) {
  const { total, holders } = index.lookup(bounds);
  const most = Math.min(MOST_IDS_OF_A_TERM, Math.ceil(MOST_IDS / asked.size));
  const terms = [...asked].map(([word, weight]): Term => {
    const exact = holders([word], most);
    // A word that is hardly there may be the start of one that is: postgres, postgresql.
    const term = exact.count > 2 || word.length < 4 || isDate(word) ? word : `${word}*`;
    const { ids, count } = term === word ? exact : holders([term], most);
    const rarity = Math.log(1 + (total - count + 0.5) / (Math.max(count, 1) + 0.5));
    const isWord = weight === 1 && !isDate(word) && !/^\p{Script=Han}$/u.test(word);
    return { term, ids, isWord, weight: weight * rarity, isCut: ids.length >= most };
  });
  terms.sort((one, other) => other.weight - one.weight);
  const held = new Map<number, number>();
  const credit = (ids: number[], weight: number): void => {
    for (const id of ids) held.set(id, (held.get(id) ?? 0) + weight);
  };
  // Old passages are found by common words where those come together.
  const common = terms.filter(({ isCut }) => isCut).slice(0, 3);
  for (let count = 2; count <= common.length; count++) {
    const together = common.slice(0, count);
    const { ids } = holders(
      together.map(({ term }) => term),
      limit + SPARE,
    );
    for (const it of together)
      it.ids = it.ids.concat(ids.filter((id) => id < (it.ids.at(-1) ?? 0)));
  }
  for (const { ids, weight } of terms) credit(ids, weight);
  const best = [...held]
    .map(([id, own]) => ({
      id,
      score: own + ADJACENT * ((held.get(id - 1) ?? 0) + (held.get(id + 1) ?? 0)),
    }))
    .sort((one, other) => other.score - one.score || other.id - one.id)
    .slice(0, limit + SPARE);
  return { terms, ids: best.map(({ id }) => id) };
}

/** Gives how often a passage holds each of the terms. */
function counter(terms: Term[]): (row: Row) => Map<Term, number> {
  const named = new Map(terms.map((it) => [it.term.replace("*", ""), it]));
  const each = terms.map(({ term }) => (term.endsWith("*") ? term.slice(0, -1) : `${term}(?= )`));
  const pattern = new RegExp(` (?:${each.join("|")})`, "g");
  return ({ words }) => {
    const counts = new Map<Term, number>();
    for (const found of words.match(pattern) ?? []) {
      const term = named.get(found.slice(1));
      if (term) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return counts;
  };
}

/** Best first. Each holds a term of the query itself. */
export function rank(index: SearchIndex, asked: Asked): Ranked[] {
  const { terms, ids } = candidates(index, asked);
  const { since = "", until = "9999" } = asked.bounds;
  const rows = new Map<number, Row>();
  const [previous, next] = [new Map<number, number>(), new Map<number, number>()];
  for (const row of ids.map((id) => index.get(id))) {
    const [before, after] = ([-1, 1] as const).map((side) =>
      index.beside(row, side, 2, asked.bounds),
    );
    [...(before ?? []).reverse(), row, ...(after ?? [])].forEach((it, at, all) => {
      rows.set(it.id, it);
      const last = all[at - 1];
      if (last) previous.set(it.id, last.id);
      if (last) next.set(last.id, it.id);
    });
  }
  const count = counter(terms.filter((it) => it.ids.length > 0));
  const usual = sum([...rows.values()].map(({ words }) => words.length)) / rows.size;
  const sessions = new Map<string, Map<Term, number>>();
  const sessionOf = ({ thread, day }: Row): string => `${day} ${thread}`;
  const bm25 = (counts: Map<Term, number>, length: number): number => {
    const half = SATURATION * (1 - LENGTH + LENGTH * length);
    return sum([...counts].map(([{ weight }, n]) => (weight * n * (SATURATION + 1)) / (n + half)));
  };
  const own = new Map<number | undefined, number>();
  const read = [...rows.values()].map((row) => {
    const counts = count(row);
    const session = sessions.get(sessionOf(row)) ?? new Map<Term, number>();
    for (const term of counts.keys()) session.set(term, (session.get(term) ?? 0) + 1);
    sessions.set(sessionOf(row), session);
    own.set(row.id, bm25(counts, row.words.length / usual));
    return { row, session, held: [...counts.keys()] };
  });
  const around = (id: number, links: Map<number, number>, [near = 0, far = 0]: number[]): number =>
    near * (own.get(links.get(id)) ?? 0) + far * (own.get(links.get(links.get(id) ?? 0)) ?? 0);
  const phrase = essence(asked.text);
  const whole = sum(terms.map(({ weight }) => weight));
  return read
    .filter(({ row, held }) => held.length > 0 && row.day >= since && row.day <= until)
    .map(({ row, session, held }) => {
      const { id, text, source, outside } = row;
      const score =
        (own.get(id) ?? 0) +
        around(id, previous, BEFORE) +
        around(id, next, AFTER) +
        SESSION * bm25(session, 1);
      const share = sum(held.map(({ weight }) => weight)) / whole;
      const isQuoted = share > 0.9 && essence(text).includes(phrase);
      const favour =
        (isQuoted ? 1.5 : 1) * (asked.isLasting(source) ? 1.3 : 1) * (outside ? 0.7 : 1);
      return {
        row,
        score: score * favour,
        fit: { share, words: held.filter((it) => it.isWord).length },
      };
    })
    .sort((one, other) => other.score - one.score || other.row.at - one.row.at);
}
