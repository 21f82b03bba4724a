// What is being written outlasts the tab. Its words are stored at once, since a tab that closes
// waits for nothing. Its files are too large for that store.
import { del, get, set } from "idb-keyval";
import type { Attachment } from "../../../core/ports/channel.ts";
import { newKey } from "./calls.ts";

export interface Draft {
  key: string;
  text: string;
  files: { file: File; kind: Attachment["kind"] }[];
}

const DRAFT = "spotter.draft";
/** With a path, it names an unsaved edit of that file. */
export const EDIT = `${DRAFT}.edit`;

export const blank = (): Draft => ({ key: newKey(), text: "", files: [] });

/** The draft without its files, and how many it has. */
export function storedWords(): Draft & { count: number } {
  return { ...blank(), count: 0, ...JSON.parse(localStorage.getItem(DRAFT) ?? "{}") };
}

export async function storedFiles(): Promise<Draft["files"]> {
  return (await get(DRAFT)) ?? [];
}

export async function storeDraft({ key, text, files }: Draft, before: Draft): Promise<void> {
  localStorage.setItem(DRAFT, JSON.stringify({ key, text, count: files.length }));
  if (files !== before.files) await set(DRAFT, files);
}

export async function clearDrafts(): Promise<void> {
  for (const name of Object.keys(localStorage))
    if (name.startsWith(DRAFT)) localStorage.removeItem(name);
  // A browser that refuses this store has nothing in it.
  await del(DRAFT).catch(() => {});
}
