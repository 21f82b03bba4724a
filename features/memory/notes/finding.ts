// Searching memory: one action for the chat, the agent, the socket and the terminal.
import { join } from "node:path";
import { type infer as Infer, number, object, string } from "zod";
import { type Action, type Base, personCalling } from "../../../core/domain/index.ts";
import { isOutside, type Language } from "../../../core/kernel/index.ts";
import { isPublic, type Reader, seesPrivate } from "../../../core/ports/audience.ts";
import type { Home } from "../../../core/ports/home.ts";
import { code, literal, translated } from "../../../core/ports/wording.ts";
import {
  createSearch,
  type Hit,
  type Search,
  type SearchNeeds,
  SHARED,
  scopeOfChat,
} from "../search/index.ts";
import { allNotes } from "./layout.ts";
import { overview } from "./overview.ts";
import { wording } from "./wording.ts";

const Query = object({
  query: string().describe("A few telling words, in the language that they were said in."),
  limit: number().int().min(1).max(50).optional().describe("Default: 10."),
});
type Query = Infer<typeof Query>;
const HITS_IN_CHAT = 6;

export function openSearch(
  { state, workspace }: Pick<Home, "state" | "workspace">,
  needs: Pick<SearchNeeds, "open" | "runs" | "timezone">,
): Search {
  const notes = (): ReturnType<typeof allNotes> => allNotes(workspace);
  return createSearch({ ...needs, folder: join(state, "search"), workspace, notes });
}

/** Beside what is shared, a group finds its own conversations, and a member theirs. */
function scopeOf(reader: Reader): string | undefined {
  if (seesPrivate(reader)) return undefined;
  if (isOutside(reader.trust)) return SHARED;
  return (isPublic(reader) ? reader.to && scopeOfChat(reader.to) : reader.actor) ?? SHARED;
}

/** What that reader may be shown. */
export async function findHits(
  search: Search,
  { query, limit }: Query,
  reader: Reader,
  mask: (text: string) => string,
): Promise<Hit[]> {
  if (!query) throw new Error("Give a few words as the query.");
  const hits = await search.find(query, { scope: scopeOf(reader), limit });
  return hits.map((hit) => ({ ...hit, text: mask(hit.text) }));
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

function markdownHits(hits: Hit[], language: Language): string {
  return hits
    .map((hit) => `${code(placeOf(hit))} · ${remarksOn(hit, language)}\n${literal(hit.text)}`)
    .join("\n\n");
}

export function addSearch({ actions, home, secrets: { mask } }: Base, search: Search): void {
  const read = (args: string): Query => ({
    query: args.trim().replace(/^(search|搜索)\s+/i, ""),
    limit: HITS_IN_CHAT,
  });
  const action: Action<Query, Hit[] | "overview"> = {
    name: "memory.search",
    about: translated(wording, "aboutMemory"),
    input: Query,
    who: ["owner", "member", "any run"],
    audience: "others' runs",
    chat: {
      name: "memory",
      usage: "[WORDS]",
      section: "day",
      read,
      groupPart: (args, context) =>
        actions.reply(action as Action, read(args), personCalling(context)),
    },
    tool: {
      name: "search_memory",
      description:
        "Search memory and past conversations. Best first, with source and date. It matches " +
        "words, not meaning: if nothing fits, try other words, or the other language.",
    },
    socket: true,
    run: (input, caller) =>
      caller.chat && !input.query ? "overview" : findHits(search, input, caller, mask),
    show(hits, caller) {
      if (hits === "overview") return overview(home.workspace, caller, mask);
      const { chat, language } = caller;
      if (chat) return markdownHits(hits, language) || wording[language].noMatch;
      return plainHits(hits) || "No match.";
    },
  };
  actions.add(action);
}
