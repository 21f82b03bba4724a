// Notes and lists that are not saved as UTF-8. The owner sees how each would read in the encodings
// that Windows saves in, and picks one. A button names the very bytes that were shown.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Language, Message } from "../../../core/kernel/index.ts";
import { code, fence } from "../../../core/ports/wording.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { isText } from "../../../core/system/text.ts";
import { filesUnder, writeWhole } from "./files.ts";
import { wording } from "./wording.ts";

export interface Unreadable {
  /** Relative to the workspace. */
  path: string;
  bytes: Buffer;
  id: string;
}

const ENCODINGS = { GBK: "gb18030", Western: "windows-1252", "UTF-16": "utf-16le" };
const SHOWN_LINES = 3;

/** Those of the paths that are there and are not text. Default: the notes, lists and orders. */
export function unreadableFiles(workspace: string, paths?: readonly string[]): Unreadable[] {
  return (paths ?? markdownFiles(workspace)).flatMap((path) => {
    let bytes: Buffer;
    try {
      bytes = readFileSync(join(workspace, path));
    } catch {
      return []; // What cannot be opened has no encoding to ask about.
    }
    if (isText(bytes)) return [];
    return { path, bytes, id: sha256(bytes, 8) };
  });
}

function markdownFiles(workspace: string): string[] {
  const under = (folder: string): string[] =>
    filesUnder(join(workspace, folder)).map((name) => `${folder}/${name}`);
  const atTop = readdirSync(workspace).filter((name) => /^[A-Z]+\.md$/.test(name));
  return [...atTop, ...["todo", "memory"].flatMap(under).filter((it) => it.endsWith(".md"))];
}

function readings(bytes: Buffer): { name: string; text: string }[] {
  return Object.entries(ENCODINGS)
    .filter(([name]) => (name === "UTF-16") === bytes.includes(0))
    .map(([name, encoding]) => ({ name, text: new TextDecoder(encoding).decode(bytes) }))
    .filter(({ text }) => !text.includes("\ufffd"));
}

export function offerToConvert({ path, bytes, id }: Unreadable, language: Language): Message {
  const words = wording[language];
  const choices = readings(bytes);
  const samples = choices.map(({ name, text }) => {
    const lines = text.split(/\r\n?|\n/).filter((line) => line.trim());
    // Only the lines with other than ASCII tell the encodings apart.
    const telling = lines.filter((line) => /\P{ASCII}/u.test(line));
    const shown = (telling.length > 0 ? telling : lines).slice(0, SHOWN_LINES);
    return `${name}:\n${fence(shown.map((line) => line.slice(0, 200)).join("\n"))}`;
  });
  const buttons = choices.map(({ name }) => ({
    label: words.convert(name),
    command: `/workspace convert ${name} ${id}`,
  }));
  return {
    text: [words.notText(code(path)), ...samples, words.convertWhich(choices.length)].join("\n\n"),
    buttons: buttons.map((button) => [button]),
  };
}

/** Saves the file with that id as UTF-8, or offers the first that needs it. */
export function convert(workspace: string, args: string[], language: Language): Message {
  const words = wording[language];
  const [encoding = "", id] = args;
  const files = unreadableFiles(workspace);
  if (!id) return files[0] ? offerToConvert(files[0], language) : { text: words.allText };
  const file = files.find((it) => it.id === id);
  const chosen =
    file && readings(file.bytes).find(({ name }) => name.toLowerCase() === encoding.toLowerCase());
  if (!file || !chosen) return { text: words.changedSince };
  writeWhole(join(workspace, file.path), Buffer.from(chosen.text));
  const next = files.find((it) => it !== file);
  const offer = next && offerToConvert(next, language);
  return { ...offer, text: [words.converted(code(file.path)), offer?.text].join("\n\n").trim() };
}
