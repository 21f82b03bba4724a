// Text and queries become terms the same way, so that case, width, accents and punctuation never
// decide a match. Chinese has no spaces, and word segmenters cut the same words differently in
// different sentences, so it is indexed by character and by pair of characters.
import { stripVTControlCharacters } from "node:util";

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}ー";
const RUNS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const MOST_TERMS = 16;

/** Words that a question is made of, rather than what it asks about. */
const FILLER = new Set(
  `a about again all an and any are as at be been but by can could did do does for from had has have
  he her his how i if in is it its me my of on or our s say said she should so t tell that the their
  them there they this to us was we were what when where which who why will with would you your
  的 了 是 在 我 你 他 她 它 们 和 与 吗 呢 吧 啊 把 被 这 那 有 个 就 都 也 还 要 会 说 过 给 对 用 哪 谁 几
  我们 我的 你的 他们 什么 怎么 怎样 如何 为什么 哪个 哪里 哪些 多少 这个 那个 一下 是不是 有没有 时候
  来着 是什么`.split(/\s+/),
);

export function fold(text: string): string {
  return stripVTControlCharacters(text)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]/g, "")
    .normalize("NFC")
    .toLowerCase();
}

/** Only the letters and digits: two texts that differ in nothing else say the same. */
export function essence(text: string): string {
  return fold(text).replace(/[^\p{L}\p{N}]/gu, "");
}

function wordsOf(folded: string): string[] {
  return [...folded.matchAll(RUNS)].flatMap(([run, unspaced]) => (unspaced ? [...run] : [run]));
}

/** A test for whether a text holds these whole words in this order: `cat` is not in `location`. */
export function mentions(phrase: string): (text: string) => boolean {
  const words = wordsOf(fold(phrase));
  return (text) => {
    const folded = fold(text);
    if (words.length === 0 || !words.every((word) => folded.includes(word))) return false;
    return ` ${wordsOf(folded).join(" ")} `.includes(` ${words.join(" ")} `);
  };
}

function pairsOf(characters: string[]): string[] {
  return characters.slice(1).map((character, index) => characters[index] + character);
}

/** What the index holds for a text. `maxPoolSize` is also found by `pool`. */
export function indexTerms(text: string): string {
  const humps = (text.match(/\b[A-Za-z][a-z]+(?:[A-Z]+[a-z]*)+/g) ?? []).join(" ");
  const whole = `${text} ${humps.replace(/(?<=[a-z])(?=[A-Z])/g, " ")}`;
  const terms: string[] = [];
  for (const [run, unspaced] of fold(whole).matchAll(RUNS)) {
    if (unspaced) terms.push(...unspaced, ...pairsOf([...unspaced]));
    else terms.push(run);
  }
  return terms.join(" ");
}

function unspacedTerms(run: string): string[] {
  if ([...run].length <= 2) return [run];
  const words = [...new Intl.Segmenter("zh", { granularity: "word" }).segment(run)];
  const kept = words.map(({ segment }) => (FILLER.has(segment) ? " " : segment));
  const pairs = kept
    .join("")
    .split(" ")
    .flatMap((stretch) => pairsOf([...stretch]));
  const terms = [...pairs, ...kept.filter((word) => word !== " " && [...word].length === 1)];
  return terms.length > 0 ? terms : pairsOf([...run]);
}

/** Letters and digits only, so that nothing in a query is ever FTS5's syntax. */
export function queryTerms(query: string): string[] {
  const all = [...fold(query.slice(0, 1000)).matchAll(RUNS)].flatMap(([run, unspaced]) =>
    unspaced ? unspacedTerms(unspaced) : [run],
  );
  const telling = all.filter((term) => !FILLER.has(term));
  return [...new Set(telling.length > 0 ? telling : all)].slice(0, MOST_TERMS);
}
