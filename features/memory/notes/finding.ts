// Searching memory: one action for the chat, the agent, the socket and the terminal.
import { join } from "node:path";
import { array, type infer as Infer, number, object, string, union } from "zod";
import { type Action, type Base, personCalling } from "../../../core/domain/index.ts";
import { isOutside, type Language } from "../../../core/kernel/index.ts";
import { isPublic, type Reader, seesPrivate } from "../../../core/ports/audience.ts";
import type { Home } from "../../../core/ports/home.ts";
import { code, literal, translated } from "../../../core/ports/wording.ts";
import {
  createSearch,
  type Hit,
  type Said,
  type Search,
  type SearchNeeds,
  SHARED,
  scopeOfChat,
} from "../search/index.ts";
import { allNotes } from "./layout.ts";
import type { Notes } from "./notes.ts";
import { overview } from "./overview.ts";
import { wording } from "./wording.ts";

const Query = object({
  query: union([string(), array(string()).max(8)])
    .optional()
    .describe("Telling words, or a list of queries."),
  since: string().optional().describe("YYYY-MM-DD"),
  until: string().optional().describe("YYYY-MM-DD"),
  from: string().optional().describe("A hit's place, to read on from."),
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

function dayOf(name: string, text: string | undefined): string | undefined {
  if (!text) return undefined;
  const day = /^\d{4}-\d\d-\d\d(?=$|[T ])/.exec(text.trim())?.[0];
  if (day && new Date(day).toJSON()?.startsWith(day)) return day;
  throw new Error(`Give ${name} as a day, such as 2027-04-15.`);
}

async function hitsOf(search: Search, input: Query, scope: string | undefined): Promise<Hit[]> {
  const { query = [], from, limit } = input;
  const [since, until] = [dayOf("since", input.since), dayOf("until", input.until)];
  if (since && until && since > until) throw new Error("since is after until. Swap them.");
  const options = { scope, limit, since, until };
  if (from) {
    const [, source = "", line = 0] = /^(.*?)(?::(\d+))?$/s.exec(from.trim()) ?? [];
    return search.read(source.replace(/^(run )?#?(?=\d+$)/, "run "), Number(line), options);
  }
  const queries = [query].flat().filter(Boolean);
  if (queries.length === 0 && !since && !until) throw new Error("Give a few words as the query.");
  const lists: Hit[][] = [];
  for (const text of queries.length > 0 ? queries : [""])
    lists.push(await search.find(text, options));
  if (lists.length === 1) return lists.flat();
  // Each query's best comes before any query's second.
  const merged = lists.flatMap((hits) => [...hits.entries()]).sort(([one], [other]) => one - other);
  const once = new Map(merged.map(([, hit]) => [keyOf(hit), hit]));
  return [...once.values()].slice(0, limit ?? 10 + 2 * lists.length);
}

/** What that reader may be shown. */
export async function findHits(
  search: Search,
  input: Query,
  reader: Reader,
  mask: (text: string) => string,
): Promise<Hit[]> {
  const masked = <T extends Said>(said: T): T => ({ ...said, text: mask(said.text) });
  return (await hitsOf(search, input, scopeOf(reader))).map((hit) => ({
    ...masked(hit),
    before: hit.before.map(masked),
    after: hit.after.map(masked),
  }));
}

function remarksOn({ speaker, outside, ...hit }: Said & Partial<Hit>, language: Language): string {
  const words = wording[language];
  const when = [hit.date, hit.time].filter(Boolean).join(" ");
  const project = hit.project && code(hit.project);
  return [when, project, speaker && words.speakers[speaker], outside && words.unverified]
    .filter(Boolean)
    .join(" · ");
}

function placeOf({ source, line }: Said): string {
  return line === undefined ? source : `${source}:${line}`;
}

export function keyOf(said: Said): string {
  return `${placeOf(said)} ${said.speaker}`;
}

/** The place, time, project and speaker. */
export function headOf(hit: Said): string {
  return [placeOf(hit), remarksOn(hit, "en")].filter(Boolean).join(" · ");
}

export function plainHits(hits: Hit[]): string {
  const around = (label: string, all: Said[] = []): string[] =>
    all.map((said) => `    ${label}, ${headOf(said)}: ${said.text}`);
  return hits
    .flatMap((hit) => [
      `${headOf(hit)}\n  ${hit.text}`,
      ...around("before", hit.before),
      ...around("then", hit.after),
    ])
    .join("\n");
}

/** A phone has room only for the person's next words, which may hold the decision. */
function markdownHits(hits: Hit[], language: Language): string {
  const shown = new Set(hits.map(keyOf));
  return hits
    .map((hit) => {
      const next = hit.after.find(({ speaker }) => speaker && speaker !== "agent");
      const isNew = next && !shown.has(keyOf(next)) && shown.add(keyOf(next));
      const then = isNew ? `\n↳ ${remarksOn(next, language)} · ${literal(next.text)}` : "";
      return `${code(placeOf(hit))} · ${remarksOn(hit, language)}\n${literal(hit.text)}${then}`;
    })
    .join("\n\n");
}

export function addSearch(
  { actions, home, secrets: { mask } }: Base,
  { search, imports }: Pick<Notes, "search" | "imports">,
): void {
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
      first: true,
      read,
      groupPart: (args, context) =>
        actions.reply(action as Action, read(args), personCalling(context)),
    },
    tool: {
      name: "search_memory",
      brief: "Search notes and past talk by words. Also takes until, and from: a hit's place.",
      fields: ["query", "since"],
      doing: { en: "Searching memory", zh: "搜索记忆" },
      description:
        "Search memory and past conversations. Best first, with the turns around each. It matches " +
        "words, not meaning: send other words and the other language along. With since or until " +
        "and no query, it lists those days.",
    },
    socket: true,
    async run(input, caller) {
      await imports.update();
      return caller.chat && !input.query ? "overview" : findHits(search, input, caller, mask);
    },
    show(hits, caller) {
      if (hits === "overview") return overview(home.workspace, caller, mask);
      const { chat, language } = caller;
      if (chat) return markdownHits(hits, language) || wording[language].noMatch;
      return plainHits(hits) || "No match.";
    },
  };
  actions.add(action);
}
