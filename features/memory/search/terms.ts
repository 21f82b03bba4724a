// Text and queries become terms the same way, so that case, width, accents and punctuation never
// decide a match. Chinese has no spaces, and word segmenters cut the same words differently in
// different sentences, so it is indexed by character and by pair of characters.
import { stripVTControlCharacters } from "node:util";
import { stemmer } from "stemmer";

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}ー";
const RUNS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const LONGEST_QUERY = 1000;
/** What Chinese terms count for, beside a pair within a word. `ACROSS` is a pair across two. */
const [CHARACTER, ONE_CHARACTER_WORD, ACROSS] = [0.2, 0.4, 0.5];

/** Words that a question is made of, rather than what it asks about. */
const FILLER = new Set(
  `a about again all an and any are as at be been but by can could did do does for from had has have
  he her his how i if in is it its me my of on or our s say said she should so t tell that the their
  them there they this to us was we were what when where which who why will with would you your
  的 了 是 在 我 你 他 她 它 们 和 与 吗 呢 吧 啊 把 被 这 那 有 个 就 都 也 还 要 会 说 过 给 对 用 哪 谁 几
  我们 我的 你的 他们 什么 怎么 怎样 如何 为什么 哪个 哪里 哪些 多少 这个 那个 一下 是不是 有没有 时候
  来着 是什么`.split(/\s+/),
);

const SMALL_TALK = new Set(
  `afternoon ahead am awesome back bye cheers continue cool day doing don done evening fine go going
  good goodbye got great haha hello here hey hi just keep know later let lol looks lot love make much
  morning need nice night no nope not now oh ok okay perfect please right see some sorry sounds still
  sure thank thanks then think thx today tomorrow too try up very want well work wow yeah yep yes
  你好 您好 嗨 早 早上 早上好 早安 上午 下午 晚上 晚安 好 好的 好了 好啊 很好 行 可以 嗯 嗯嗯 哦 哈 哈哈 哈哈哈 呀 啦
  谢谢 谢 多谢 感谢 辛苦 收到 明白 知道 知道了 继续 再见 拜拜 没事 不错 不用 不 没 没有 问题 没问题 太 很 真 棒 太好了
  在吗 今天 明天 现在 怎么样 请 帮 帮我 麻烦 看看 看 想 能 再 见 先 这样 一个`.split(/\s+/),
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

function stem(word: string): string {
  return /^[a-z]{3,30}$/.test(word) ? stemmer(word) : word;
}

/** What the index holds for a text. `maxPoolSize` is also found by `pool`. */
export function indexTerms(text: string): string {
  const humps = (text.match(/\b[A-Za-z][a-z]+(?:[A-Z]+[a-z]*)+/g) ?? []).join(" ");
  const whole = `${text} ${humps.replace(/(?<=[a-z])(?=[A-Z])/g, " ")}`;
  const terms: string[] = [];
  for (const [run, unspaced] of fold(whole).matchAll(RUNS)) {
    if (unspaced) terms.push(...unspaced, ...pairsOf([...unspaced]));
    else terms.push(stem(run));
  }
  return terms.join(" ");
}

let segmenter: Intl.Segmenter | undefined;

function segmentsOf(text: string): string[] {
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  return [...segmenter.segment(text)].map(({ segment }) => segment);
}

type Weighted = [term: string, weight: number];

function unspacedTerms(run: string): Weighted[] {
  if ([...run].length <= 2) return FILLER.has(run) ? [] : [[run, 1]];
  const words = segmentsOf(run).map((word) => (FILLER.has(word) ? " " : word));
  const weighing = (weight: number, terms: string[]): Weighted[] =>
    terms.filter((term) => !term.includes(" ")).map((term) => [term, weight]);
  const characters = [...words.join("")];
  return [
    ...weighing(CHARACTER, characters),
    ...weighing(ACROSS, pairsOf(characters)),
    ...words.flatMap((word) =>
      word.length > 1 ? weighing(1, pairsOf([...word])) : weighing(ONE_CHARACTER_WORD, [word]),
    ),
  ];
}

/** Without the words that a greeting, a thanks or a question is made of. */
export function withoutSmallTalk(text: string): string {
  return segmentsOf(fold(text.slice(0, LONGEST_QUERY)).replace(/['’](\w\w?)\b/g, ""))
    .map((word) => (FILLER.has(word) || SMALL_TALK.has(word) ? " " : word))
    .join("");
}

/** Each with its weight. Letters and digits only, so that nothing in a query is FTS5's syntax. */
export function queryTerms(query: string): Map<string, number> {
  const runs = [...fold(query.slice(0, LONGEST_QUERY)).matchAll(RUNS)];
  const telling = runs.flatMap(([run, unspaced]): Weighted[] => {
    if (unspaced) return unspacedTerms(run);
    return FILLER.has(run) ? [] : [[stem(run), 1]];
  });
  const all = runs.flatMap(([run, unspaced]) =>
    unspaced && run.length > 1 ? pairsOf([...run]) : [stem(run)],
  );
  const terms = new Map<string, number>();
  if (telling.length === 0) for (const term of all) terms.set(term, 1);
  for (const [term, weight] of telling) terms.set(term, Math.max(weight, terms.get(term) ?? 0));
  return terms;
}
