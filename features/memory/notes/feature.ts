// Memory's commands, tools and hooks. An ordinary turn meets two file reads here, and no model call.

import { basename, join } from "node:path";
import { number, object, string } from "zod";
import type { Language, Run } from "../../../core/kernel/index.ts";
import { readerOf, seesPrivate } from "../../../core/ports/audience.ts";
import { type ChatContext, type Feature, type Reply, tool } from "../../../core/ports/feature.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { code, excerpt, formatDay, literal, translated } from "../../../core/ports/wording.ts";
import { shortId } from "../../changes/index.ts";
import { essence, type Hit } from "../search/index.ts";
import { readText } from "../workspace/index.ts";
import { browsing } from "./browse.ts";
import { openCorrections } from "./corrections.ts";
import { factsOf, wordsOf } from "./entries.ts";
import { markdownHits, plainHits, scopeOf } from "./finding.ts";
import { type ForgetNeeds, forget, previewForgetting } from "./forget.ts";
import { openForgotten } from "./forgotten.ts";
import { guard } from "./guard.ts";
import { type HousekeepingNeeds, housekeeping } from "./housekeeping.ts";
import {
  CAPS,
  LONG,
  notesIn,
  outsideNotes,
  SCRATCH,
  SHARED_FILE,
  SHARED_FOLDER,
  sizeOf,
} from "./layout.ts";
import { guardPrivate, privateScope } from "./privacy.ts";
import { checkFact, type Fact, noteFromOutside, remember } from "./remember.ts";
import { Snapshots } from "./snapshot.ts";
import { wording } from "./wording.ts";

export interface MemoryNeeds
  extends HousekeepingNeeds,
    Pick<ForgetNeeds, "state" | "rules" | "restorable"> {
  runner: Pick<Runner, "ended" | "renew" | "forget">;
}

const Query = object({
  query: string().min(1).describe("A few telling words, in the language that they were said in."),
  limit: number().int().min(1).max(50).optional().describe("Default: 10."),
});
const SHOWN_FACTS = 8;

export function createMemory(needs: MemoryNeeds): Feature {
  const { workspace, kernel, runner, people, keeper, search, timezone, mask } = needs;
  const { directory } = workspace;
  const snapshots = new Snapshots(directory, () => runner.renew());
  const corrections = openCorrections(kernel, directory);
  const { hide } = openForgotten(kernel, directory);
  const forgetting = { ...needs, snapshots };
  const today = (): string => formatDay(kernel.now(), timezone);

  async function find(query: string, scope: string | undefined, limit?: number): Promise<Hit[]> {
    const hits = await search.find(query, { scope, limit });
    return hits.map((hit) => ({ ...hit, text: mask(hit.text) }));
  }

  async function save(fact: Fact, language: Language, run?: Run) {
    checkFact(fact.text, language, mask);
    const saved = await keeper.change(() => {
      const result = remember(directory, today(), fact);
      const verb = result.replaced.length > 0 ? "Correct" : "Remember";
      return { result, paths: result.paths, subject: `${verb} a fact in ${basename(result.path)}` };
    }, run?.id);
    corrections.retire(saved.result.replaced);
    corrections.pardon([fact.text]);
    // A run knows what it has just saved. Words typed past the agent must reach it too.
    if (run) snapshots.renewIfCorrected();
    else snapshots.renew();
    return saved;
  }

  async function saveFor(run: Run | undefined, fact: Fact): Promise<string> {
    if (run && run.trust !== "owner") {
      checkFact(fact.text, "en", mask);
      const { result } = await keeper.change(() => {
        const path = noteFromOutside(directory, today(), run, [fact.text]);
        return { result: path, paths: [path], subject: "Keep an unverified note" };
      }, run.id);
      return `Noted in ${result}. It becomes memory only if the owner accepts it.`;
    }
    const inPublic = run !== undefined && !seesPrivate(run);
    const { path, isNew, replaced } = (await save({ ...fact, inPublic }, "en", run)).result;
    const outcome = isNew || inPublic ? `Saved in ${path}.` : `${path} has that already.`;
    if (!fact.replaces) return outcome;
    const removed = replaced.map((entry) => `\n- ${wordsOf(entry)}`).join("");
    return `${outcome} ${removed ? `Removed:${removed}` : "No entry held the words to replace."}`;
  }

  async function rememberCommand(args: string, { language }: ChatContext): Promise<Reply> {
    const words = wording[language];
    const text = args.replace(/^(--|—+)(shared?|共享)\s*/i, "");
    const { result, commit } = await save(
      { text, topic: text === args ? undefined : "shared" },
      language,
    );
    if (!result.isNew) return words.known;
    const undo = commit && { label: words.revert, command: `/changes revert ${shortId(commit)}` };
    return { text: words.remembered(code(result.path)), buttons: undo && [[undo]] };
  }

  function overview(language: Language): Reply {
    const words = wording[language];
    const files = Object.entries(CAPS).map(([path, cap]) => {
      const text = readText(join(directory, path)) ?? "";
      const facts = factsOf(text).map((fact) => `- ${literal(excerpt(mask(wordsOf(fact)), 120))}`);
      const more = facts.length > SHOWN_FACTS ? [words.earlier(facts.length - SHOWN_FACTS)] : [];
      const title = `**${path.slice(LONG.length + 1)}** ${words.fill(sizeOf(text), cap)}`;
      return [title, ...more, ...facts.slice(-SHOWN_FACTS)].join("\n");
    });
    const shared = notesIn(directory, SHARED_FOLDER).map((path) => words.sharedIn(code(path)));
    const topics = notesIn(directory, LONG).filter((path) => !(path in CAPS));
    const waiting = outsideNotes(directory).length;
    const counts = words.counts(
      topics.length,
      notesIn(directory, SCRATCH).length - waiting,
      waiting,
    );
    return {
      text: [...files, ...shared, counts, words.hint].join("\n\n"),
      buttons: [[{ label: words.changes, command: "/changes" }]],
    };
  }

  function sharedOverview(language: Language): string {
    const isThere = notesIn(directory, SHARED_FOLDER).includes(SHARED_FILE);
    const facts = factsOf((isThere && readText(join(directory, SHARED_FILE))) || "")
      .slice(-SHOWN_FACTS)
      .map((fact) => `- ${literal(excerpt(mask(wordsOf(fact)), 120))}`);
    return [facts.join("\n"), wording[language].memberHint].filter(Boolean).join("\n\n");
  }

  async function memoryCommand(args: string, context: ChatContext): Promise<Reply> {
    const { language } = context;
    const words = wording[language];
    const query = args.trim().replace(/^(search|搜索)\s+/i, "");
    if (!query)
      return seesPrivate(readerOf(context)) ? overview(language) : sharedOverview(language);
    const hits = await find(query, scopeOf(readerOf(context)), 6);
    return markdownHits(hits, language) || words.noMatch;
  }

  const chores = housekeeping(needs);
  /** By run: what was edited by hand before it could write is committed, and so is never its. */
  const cleared = new Map<number, Promise<void>>();
  function beforeWriting({ id }: Run): Promise<void> {
    const sweeping = cleared.get(id) ?? keeper.sweep();
    cleared.set(id, sweeping);
    return sweeping;
  }

  return {
    ...chores,
    name: "memory",
    commands: [
      {
        name: "memory",
        usage: "[WORDS]",
        about: translated(wording, "aboutMemory"),
        members: true,
        run: memoryCommand,
        groupPart: memoryCommand,
      },
      {
        name: "remember",
        usage: "[--shared] TEXT",
        about: translated(wording, "aboutRemember"),
        run: rememberCommand,
      },
      {
        name: "forget",
        usage: "WORDS",
        about: translated(wording, "aboutForget"),
        run(args, { language }) {
          if (args === "--keep") return wording[language].kept;
          const phrase = args.trim().replace(/^(--|—)all\b\s*/, "");
          if (!essence(phrase)) return wording[language].forgetWhat;
          const isConfirmed = phrase !== args.trim();
          return (isConfirmed ? forget : previewForgetting)(forgetting, { phrase, language });
        },
      },
    ],
    tools: [
      tool({
        name: "search_memory",
        audience: "others",
        description:
          "Search memory and past conversations. Best first, with source and date. It matches " +
          "words, not meaning: if nothing fits, try other words, or the other language.",
        input: Query,
        call: async ({ query, limit }, run) =>
          plainHits(await find(query, scopeOf(run), limit)) || "No match.",
      }),
      tool({
        name: "remember",
        audience: "others",
        description: "Save one fact for later sessions, or correct one.",
        input: object({
          text: string().describe("One fact that is understood without this conversation."),
          topic: string()
            .optional()
            .describe(
              "`user` for who the person is, `today` for a note that expires, `shared` for what " +
                "they ask you to share with members and groups, or a topic's name. Leave it out " +
                "for what every session of theirs needs.",
            ),
          replaces: string().optional().describe("Exact words of the wrong entry to remove."),
        }),
        call: (fact, run) => saveFor(run, fact),
      }),
      tool({
        name: "forget",
        description:
          "Have words erased from memory and past conversations, for good. Only when the owner " +
          "asks. They are shown what would go, and confirm it with a tap.",
        input: object({ words: string().min(1).describe("The exact words, as they are stored.") }),
        async call({ words: phrase }, run) {
          if (run && (run.trust !== "owner" || run.priority !== "person")) {
            throw new Error("Only the owner's own chat can have something forgotten.");
          }
          if (!essence(phrase)) throw new Error(wording.en.forgetWhat);
          if (!run) return (await forget(forgetting, { phrase, language: "en" })).text;
          const { to = people.ownerChat(), language = people.ownerLanguage() } = run;
          const message = await previewForgetting(forgetting, { phrase, language });
          kernel.outbox.post({ to, message });
          return "Nothing is erased yet. The owner has been shown what would go, and asked.";
        },
      }),
    ],
    requests: {
      ...browsing(directory, (text) => mask(hide(text))),
      "memory.search": {
        runs: "any",
        handle(input, { run }): Promise<Hit[]> {
          const { query, limit } = Query.parse(input);
          return find(query, scopeOf(run), limit);
        },
      },
    },
    status(language) {
      const trouble = keeper.trouble();
      return trouble ? [wording[language].noCommit(literal(trouble))] : [];
    },
    instructions: (work) => snapshots.for(work),
    route: () => void snapshots.renewIfCorrected(),
    scope: (work) => privateScope(directory, work),
    guard: (run, call) => guard(directory, run, call) ?? guardPrivate(directory, run, call),
    async prepare(run) {
      if (run.kind === "command") await beforeWriting(run);
      return chores.prepare?.(run);
    },
    beforeCall: (run, call) =>
      !call || call.kind === "edit" || call.kind === "command" ? beforeWriting(run) : undefined,
    async after(run) {
      cleared.delete(run.id);
      snapshots.renewIfCorrected();
      if (!run.labels?.evolve) await keeper.sweep(run);
    },
    stop: () => search.close(),
  };
}
