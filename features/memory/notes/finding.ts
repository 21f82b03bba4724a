// The search over a home, and its results as the agent, the terminal and the chat show them.

import { join } from "node:path";
import { isOutside, type Language } from "../../../core/kernel/index.ts";
import { isPublic, type Reader, seesPrivate } from "../../../core/ports/audience.ts";
import type { Home } from "../../../core/ports/home.ts";
import { code, literal } from "../../../core/ports/wording.ts";
import {
  createSearch,
  type Hit,
  type Search,
  type SearchNeeds,
  SHARED,
  scopeOfChat,
} from "../search/index.ts";
import { allNotes } from "./layout.ts";
import { wording } from "./wording.ts";

export function openSearch(
  { state, workspace }: Pick<Home, "state" | "workspace">,
  needs: Pick<SearchNeeds, "open" | "runs" | "timezone">,
): Search {
  const notes = (): ReturnType<typeof allNotes> => allNotes(workspace);
  return createSearch({ ...needs, folder: join(state, "search"), workspace, notes });
}

/** Beside what is shared, a group finds its own conversations, and a member theirs. */
export function scopeOf(reader: Reader | undefined): string | undefined {
  if (!reader || seesPrivate(reader)) return undefined;
  if (isOutside(reader.trust)) return SHARED;
  return (isPublic(reader) ? reader.to && scopeOfChat(reader.to) : reader.actor) ?? SHARED;
}

function remarksOn({ speaker, date, outside }: Hit, language: Language): string {
  const words = wording[language];
  return [date, speaker && words.speakers[speaker], outside && words.unverified]
    .filter(Boolean)
    .join(" · ");
}

function placeOf({ source, line }: Hit): string {
  return line === undefined ? source : `${source}:${line}`;
}

export function plainHits(hits: Hit[]): string {
  return hits.map((hit) => `${placeOf(hit)} · ${remarksOn(hit, "en")}\n  ${hit.text}`).join("\n");
}

export function markdownHits(hits: Hit[], language: Language): string {
  return hits
    .map((hit) => `${code(placeOf(hit))} · ${remarksOn(hit, language)}\n${literal(hit.text)}`)
    .join("\n\n");
}
