// A letter as one channel can show it. This is the last stop before a service, so it masks.
import type { Letter, Question } from "../../../core/kernel/index.ts";
import type { Button, Outgoing } from "../../../core/ports/channel.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { answerText } from "../../runs/index.ts";
import { stampOf } from "./buttons.ts";
import type { Words } from "./wording.ts";

export interface Scene {
  question: Question | undefined;
  canTap: boolean;
  /** Buttons come beside the numbered options. */
  fewButtons?: boolean;
  /** Longer texts travel as a file. */
  longest: number;
  /** The text is shown as it was written, with no Markdown read in it. */
  isPlain?: boolean;
  words: Words;
  mask(text: string): string;
}

const FILE_NAME = "answer.md";
const OPENING = 1200;
/** Two labels up to this long share a row on a phone. */
const SHORT_LABEL = 20;

/** What became of a closed question, as plain text. */
export function verdictOf(question: Question, words: Words): string {
  if (question.state !== "answered") return words.withdrawn;
  return `→ ${excerpt(answerText(question), 80)}`;
}

function rowsOf({ message }: Letter, question: Question | undefined): string[][] {
  if (!question) return message.buttons?.map((row) => row.map(({ label }) => label)) ?? [];
  const labels = question.state === "open" ? question.options.map(({ label }) => label) : [];
  const isShort = labels.every((label) => Buffer.byteLength(label) <= SHORT_LABEL);
  const width = isShort ? 2 : 1;
  return inGroupsOf(width, labels);
}

/** An approval's first button stands out, in red if what it allows cannot be undone. */
function styleOf(question: Question | undefined, index: number): Pick<Button, "style"> {
  if (!question?.grants || index > 0) return {};
  return { style: question.destructive ? "danger" : "primary" };
}

function hintFor({ question, canTap, words }: Scene, choices: number): string | undefined {
  if (question && question.state !== "open") return verdictOf(question, words);
  const typed = question?.freeText ? words.typeAnswer : undefined;
  if (!canTap && choices > 0) return [words.byNumber, typed].filter(Boolean).join(" ");
  return question?.grants ? words.typeYes : typed;
}

/** The first paragraphs, or lines, of a text that goes on in a file. */
function openingOf(text: string): string {
  const start = [...text.slice(0, OPENING * 2)].slice(0, OPENING).join("");
  const cut = ["\n\n", "\n"].map((gap) => start.lastIndexOf(gap)).find((at) => at > OPENING / 3);
  return start.slice(0, cut);
}

export function render(letter: Letter, scene: Scene): Outgoing {
  const { question, canTap, longest, words, mask } = scene;
  const { message } = letter;
  const rows = rowsOf(letter, question).filter((row) => row.length > 0);
  const labels = rows.flat();
  let text = mask(message.text);
  let file = message.file?.text ? { ...message.file, text: mask(message.file.text) } : message.file;
  const isLong = !file && text.length > longest;
  if (isLong) [file, text] = [{ name: FILE_NAME, kind: "file", text }, openingOf(text)];
  if (scene.isPlain) text = literal(text);

  const notes = [isLong && words.inFile(FILE_NAME), hintFor(scene, labels.length), message.footer];
  const footer = mask(notes.filter(Boolean).join("\n")) || undefined;
  if (labels.length === 0) return { text, footer, file };
  let next = 0;
  const buttons = rows.map((row) =>
    row.map((label): Button => {
      const index = next++;
      return {
        label: mask(label),
        data: `${stampOf(letter)}.${index}`,
        ...styleOf(question, index),
      };
    }),
  );
  if (canTap) return { text, footer, file, buttons };
  const list = labels.map((label, index) => `${index + 1}. ${literal(mask(label))}`);
  return {
    text: `${text}\n\n${list.join("\n")}`,
    footer,
    file,
    ...(scene.fewButtons && { buttons }),
  };
}
