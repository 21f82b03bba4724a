// What /memory shows when it is given no words.
import { basename, join } from "node:path";
import type { Caller, Reply } from "../../../core/domain/index.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { readText } from "../workspace/index.ts";
import { factsOf, wordsOf } from "./entries.ts";
import {
  CAPS,
  dailyNotes,
  notesIn,
  outsideNotes,
  SHARED_FILE,
  SHARED_FOLDER,
  sizeOf,
  toldFiles,
  topicNotes,
} from "./layout.ts";
import { wording } from "./wording.ts";

const SHOWN_FACTS = 8;

export function overview(directory: string, caller: Caller, mask: (text: string) => string): Reply {
  const words = wording[caller.language];
  const read = (path: string): string => readText(join(directory, path)) ?? "";
  const listed = (text: string): string[] =>
    factsOf(text).map((fact) => `- ${literal(excerpt(mask(wordsOf(fact)), 120))}`);
  const shared = notesIn(directory, SHARED_FOLDER);
  if (!seesPrivate(caller)) {
    const facts = shared.includes(SHARED_FILE) ? listed(read(SHARED_FILE)) : [];
    return [facts.slice(-SHOWN_FACTS).join("\n"), words.memberHint].filter(Boolean).join("\n\n");
  }
  const files = toldFiles(directory).map((path) => {
    const cap = CAPS[path];
    const text = read(path);
    const facts = listed(text);
    const more = facts.length > SHOWN_FACTS ? [words.earlier(facts.length - SHOWN_FACTS)] : [];
    const title = cap ? `**${basename(path)}** ${words.fill(sizeOf(text), cap)}` : `**${path}**`;
    return [title, ...more, ...facts.slice(-SHOWN_FACTS)].join("\n");
  });
  const topics = topicNotes(directory);
  const waiting = outsideNotes(directory).length;
  const counts = words.counts(topics.length, dailyNotes(directory).length, waiting);
  const sharedIn = shared.map((path) => words.sharedIn(code(path)));
  return {
    text: [...files, ...sharedIn, counts, words.hint].join("\n\n"),
    buttons: [[{ label: words.changes, command: "/changes" }]],
  };
}
