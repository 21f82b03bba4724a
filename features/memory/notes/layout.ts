// Where memory lies in the workspace, how large it may grow and how long it lasts. Nothing here
// needs a gateway. Paths are relative to the workspace.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Note } from "../search/index.ts";
import { filesUnder, readText, writeWhole } from "../workspace/index.ts";

export const LONG = "memory/long";
export const SCRATCH = "memory/scratch";
/** Notes of runs that were fed by outside text. Nothing reads them as fact. */
export const OUTSIDE = "memory/scratch/outside";
const ARCHIVE = "memory/archive";
/** The one part of memory that members, groups and runs fed by outside text may know. */
export const SHARED_FOLDER = "memory/shared";
export const SHARED_FILE = "memory/shared/SHARED.md";
export const MEMORY_FILE = "memory/long/MEMORY.md";
export const USER_FILE = "memory/long/USER.md";

/** Where OpenClaw and Hermes keep the same two. They are used as they are, and have no cap. */
export const ROOT_FILES = ["MEMORY.md", "USER.md", "memories/MEMORY.md", "memories/USER.md"];

/** The agent reads these as orders in every session. */
export const ORDERS = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];

/** In characters. Both files are in every prompt, so their size is paid for in every session. */
export const CAPS: Readonly<Record<string, number>> = { [MEMORY_FILE]: 4000, [USER_FILE]: 2000 };
const SCRATCH_DAYS = 14;
const DAY = /(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])(?=\D|$|\d{4})/;

export function sizeOf(text: string): number {
  return [...text.replaceAll("\r", "")].length;
}

/** The text files under one of memory's folders. */
export function notesIn(workspace: string, folder: string): string[] {
  return filesUnder(join(workspace, folder))
    .filter((name) => /\.(md|markdown|txt)$/i.test(name) && !/(^|\/)\./.test(name))
    .map((name) => `${folder}/${name}`);
}

/** The day in a note's name, or else in its nearest folder's, with or without hyphens. */
function dayOfNote(path: string): string | undefined {
  const days = path.split("/").map((name) => DAY.exec(name)?.slice(1).join("-"));
  return days.findLast(Boolean);
}

export function isOutsideNote(path: string): boolean {
  return path.startsWith(`${OUTSIDE}/`) || path.startsWith(`${ARCHIVE}/outside/`);
}

export function isShared(path: string): boolean {
  return path.startsWith(`${SHARED_FOLDER}/`);
}

/** In any letter case, as some file systems have it. */
export function isMemory(path: string): boolean {
  const name = path.toLowerCase();
  return /^memory(\/|$)/.test(name) || ROOT_FILES.some((it) => it.toLowerCase() === name);
}

/** It is taken for true, and is no record of a day. */
export function isLasting(path: string): boolean {
  if (ROOT_FILES.includes(path) || path.startsWith(`${LONG}/`) || isShared(path)) return true;
  const isRecord = [SCRATCH, ARCHIVE].some((folder) => path.startsWith(`${folder}/`));
  return path.startsWith("memory/") && !isRecord && !dayOfNote(path);
}

/** Those of `ROOT_FILES` that the workspace has. */
export function ownFiles(workspace: string): string[] {
  return ROOT_FILES.filter((path) => existsSync(join(workspace, path)));
}

/** The files that are in every session's prompt. The workspace's own come first. */
export function toldFiles(workspace: string): string[] {
  const isThere = (path: string): boolean => existsSync(join(workspace, path));
  const own = ownFiles(workspace);
  return [...own, ...Object.keys(CAPS).filter((path) => own.length === 0 || isThere(path))];
}

/** Where a fact for `MEMORY_FILE` or `USER_FILE` goes: into the workspace's own, if it has one. */
export function toldFile(workspace: string, capped: string): string {
  return toldFiles(workspace).find((path) => basename(path) === basename(capped)) ?? capped;
}

function notePaths(workspace: string): string[] {
  // The snapshot reads these through a link too, so /forget must.
  const told = toldFiles(workspace).filter((path) => existsSync(join(workspace, path)));
  return [...new Set([...notesIn(workspace, "memory"), ...told])];
}

export function lastingNotes(workspace: string): string[] {
  return notePaths(workspace).filter(isLasting);
}

/** Oldest first, without the archive and the unverified ones. */
export function dailyNotes(workspace: string): string[] {
  return notesIn(workspace, "memory")
    .filter((path) => !isLasting(path) && !isOutsideNote(path) && !path.startsWith(`${ARCHIVE}/`))
    .sort((one, other) => (dayOfNote(one) ?? "9").localeCompare(dayOfNote(other) ?? "9"));
}

/** The lasting notes that no session is told whole. */
export function topicNotes(workspace: string): string[] {
  const told = toldFiles(workspace);
  return lastingNotes(workspace).filter((path) => !told.includes(path) && !isShared(path));
}

/** Every file of memory, as search knows it. */
export function allNotes(workspace: string): Note[] {
  return notePaths(workspace).map((path) => ({
    path,
    day: dayOfNote(path),
    outside: isOutsideNote(path),
    lasting: isLasting(path),
    shared: isShared(path),
  }));
}

export function overCap(workspace: string): { path: string; size: number; cap: number }[] {
  return Object.entries(CAPS)
    .map(([path, cap]) => ({ path, size: sizeOf(readText(join(workspace, path)) ?? ""), cap }))
    .filter(({ size, cap }) => size > cap);
}

/** Notes from outside text that wait for the owner's word. */
export function outsideNotes(workspace: string): string[] {
  return notesIn(workspace, OUTSIDE);
}

/** Dated notes older than `SCRATCH_DAYS`. A note with no day in its name does not expire. */
export function expiredScratch(workspace: string, today: string): string[] {
  const oldest = Date.parse(today) - SCRATCH_DAYS * 864e5;
  const isOld = (path: string): boolean => Date.parse(dayOfNote(basename(path)) ?? "") < oldest;
  return notesIn(workspace, SCRATCH).filter(isOld);
}

/** Moves a scratch note to the archive, after whatever is there under its name. */
export function archiveNote(workspace: string, from: string): { from: string; to: string } {
  const to = ARCHIVE + from.slice(SCRATCH.length);
  const parts = [to, from].flatMap((path) => readText(join(workspace, path)) ?? []);
  writeWhole(join(workspace, to), parts.join("\n"));
  rmSync(join(workspace, from), { force: true });
  return { from, to };
}

export function archiveScratch(workspace: string, today: string): { from: string; to: string }[] {
  return expiredScratch(workspace, today).map((path) => archiveNote(workspace, path));
}
