// The way of a text to each screen.
import fc from "fast-check";
import { test } from "vitest";
import { richCard, split as splitCards } from "../../adapters/channels/feishu/card.ts";
import {
  portableMarkdown,
  splitMarkdown,
  splitPortable,
} from "../../adapters/channels/markdown/index.ts";
import { htmlOf, split as splitTelegram } from "../../adapters/channels/telegram/layout.ts";
import { renderMarkdown } from "../../cli/markdown.ts";
import { literal, printed } from "../../core/ports/wording.ts";
import { toPlainText } from "../../core/system/markdown/index.ts";
import { readScreen } from "../support/feishu-screen.ts";
import { rendered } from "../support/push-service.ts";
import { readHtml } from "../support/telegram-html.ts";
import { isSuperlinear, SCALE } from "./work.ts";

const SIGNS = [
  ..."\n \t*_~`|[]()<>\\&\"'!#-=:.。中a1😀",
  ...["\n\n", "\r\n", "    ", "> ", "- ", "1. ", "# ", "- [ ] ", "**", "~~", "](", "![", "<br>"],
  ...["\n```", "\n```\n", "\n~~~", "\n---\n", "\n|-|-|\n", "\n\n|a|b|\n|-|-|\n", "&amp;", ' "'],
  ...["<!--", "]: ", "https://a.example/", "www.", "__"],
];
const sign = fc.constantFrom(...SIGNS);

/** Each `null` becomes a word that no other is. */
const wordy = fc
  .array(fc.oneof(sign, sign, fc.constant(null)), { maxLength: 70, size: "max" })
  .map((parts) =>
    parts.map((part, at) => part ?? `词${String.fromCharCode(0x5100 + at)}`).join(""),
  );

const seen = ({ text, links }) =>
  text + links.map((it) => it.replace(/(%[89a-f].)+/gi, decodeURIComponent));
const onCard = (text) => readScreen("interactive", richCard({ text }), new Map());

const SCREENS = {
  plain: toPlainText,
  terminal: (text) => renderMarkdown(text, (_, words) => words),
  telegram: (text) => seen(readHtml(htmlOf({ text }))),
  feishu: (text) =>
    splitCards({ text })
      .map((it) => seen(onCard(it.text)))
      .join(""),
  "dingtalk and wecom": (text) => {
    const markdown = portableMarkdown({ text });
    return rendered(markdown) + markdown.match(/\]\(http\S*/g);
  },
  "short parts": (text) =>
    splitMarkdown(text, (it) => it.length <= 60)
      .map(toPlainText)
      .join(""),
};

const STEPS = {
  plain: toPlainText,
  terminal: SCREENS.terminal,
  telegram: (text) => splitTelegram({ text }),
  feishu: (text) => splitCards({ text }),
  "dingtalk and wecom": (text) => splitPortable({ text }, 4000),
};

/** Shapes that have hung a parser, as what is repeated before a word and after it. */
const HOSTILE = [
  [">", ""],
  ["- ", ""],
  ["> # a\nb\n", ""],
  [".", ""],
  [" ", ""],
  ["*a **a ", " a** a*"],
  ["[", "]"],
  ["![", "](a)"],
  ["[a](", ""],
  ["*a_ ", ""],
  ["`a``", ""],
  ["|a", "\n|-"],
  ["(https://a", ""],
  ["<", ""],
  ["&", ""],
  ["a\n", "="],
];

function grows(step, [before, after]: string[], size: number): boolean {
  const inputOf = (length: number) => {
    const count = Math.ceil(length / (before + after).length);
    return `${before.repeat(count)}word${after.repeat(count)}`;
  };
  return isSuperlinear(step, inputOf, size);
}

const dense = (text: string) => text.replace(/\s+/g, " ").trim();

test("no word of the source is missing from any screen", { timeout: 120_000 * SCALE }, () => {
  const property = fc.property(wordy, (text) => {
    for (const [name, show] of Object.entries(SCREENS)) {
      const shown = show(text);
      const missing = text.match(/[\u5100-\u51ff]/g)?.find((word) => !shown.includes(word));
      if (missing) throw new Error(`${name} lacks ${missing}: ${JSON.stringify(shown)}`);
    }
  });
  fc.assert(property, { numRuns: 500 * SCALE });
});

test("what was never Markdown arrives with every sign", { timeout: 120_000 * SCALE }, () => {
  const property = fc.property(wordy, fc.boolean(), (text, isOutput) => {
    // An address is a link, which a screen may write out.
    fc.pre(!/https:|www\./.test(text) && text.trim() !== "");
    const markdown = isOutput ? printed(text) : literal(text);
    const screens = {
      plain: toPlainText(markdown),
      telegram: readHtml(htmlOf({ text: markdown })).text,
      feishu: onCard(markdown).text,
      "dingtalk and wecom": rendered(portableMarkdown({ text: markdown })),
    };
    for (const [name, shown] of Object.entries(screens)) {
      if (dense(shown) !== dense(text)) throw new Error(`${name} shows ${JSON.stringify(shown)}`);
    }
  });
  fc.assert(property, {
    numRuns: 500 * SCALE,
    examples: [
      ["42.", false],
      ["a|b\n:-", false],
    ],
  });
});

test("known hostile shapes take linear work", { timeout: 120_000 * SCALE }, () => {
  for (const [name, step] of Object.entries(SCALE > 1 ? STEPS : { telegram: htmlOfText })) {
    // Each block of an eighth of it must need splitting too, which costs more for each character.
    const size = name === "feishu" ? 480_000 : SCALE > 1 ? 160_000 : 40_000;
    const slow = HOSTILE.filter((shape) => grows(step, shape, size));
    if (slow.length > 0) throw new Error(`${name} is slow on ${JSON.stringify(slow)}`);
  }
});

test("any repeated signs take linear work", { timeout: 120_000 * SCALE }, () => {
  const unit = (minLength) => fc.array(sign, { minLength, maxLength: 4 }).map((it) => it.join(""));
  const property = fc.property(fc.tuple(unit(1), unit(0)), (shape) =>
    [
      htmlOfText,
      SCREENS.terminal,
      (text) => richCard({ text }),
      (text) => portableMarkdown({ text }),
    ].every((step) => !grows(step, shape, 24_000)),
  );
  fc.assert(property, { numRuns: 10 * SCALE, endOnFailure: true });
});

function htmlOfText(text: string): string {
  return htmlOf({ text });
}
