// /changes: every commit that Spotter made in the workspace can be read and taken back from a phone.
import { coerce, object, z } from "zod";
import { type Awaitable, type Base, Hook, type Reply, rethrow } from "../../core/domain/index.ts";
import type { Language, Message } from "../../core/kernel/index.ts";
import { code, formatTime, literal, translated } from "../../core/ports/wording.ts";
import { inGroupsOf } from "../../core/system/groups.ts";
import { parsePatch, renderDiff } from "./diff.ts";
import { maskPatch } from "./masking.ts";
import { type Commit, openRepository, type Repository } from "./repository.ts";
import { wording } from "./wording.ts";

export interface Changes {
  /** The workspace's. */
  repository: Repository;
  hooks: {
    /** That commit has taken another back, so files have changed under the agents. */
    reverted: Hook<[Commit], Awaitable<void>>;
  };
}

const LISTED = 8;

export function shortId({ id }: Pick<Commit, "id">): string {
  return id.slice(0, 7);
}

/** `hide` takes what was forgotten out of a patch or a subject. */
export function createChanges(base: Base, { hide }: { hide(text: string): string }): Changes {
  const { actions, home, secrets, timezone } = base;
  const repository = openRepository(home.workspace);
  const reverted: Changes["hooks"]["reverted"] = new Hook(base, "changes.reverted");
  const mask = (text: string): string => secrets.mask(hide(text));

  function describe(commit: Commit, language: Language): string {
    const run = commit.run === undefined ? "" : ` · ${wording[language].run(commit.run)}`;
    const time = formatTime(commit.at, timezone).slice(5);
    return `${code(shortId(commit))} ${literal(mask(commit.subject))} · ${time}${run}`;
  }

  async function list(language: Language): Promise<Reply> {
    const words = wording[language];
    const commits = await repository.history({ limit: LISTED });
    if (commits.length === 0) return words.none;
    const buttons = commits
      .map(shortId)
      .map((id) => ({ label: words.show(id), command: `/changes show ${id}` }));
    return {
      text: `${words.heading}\n\n${commits.map((it) => `- ${describe(it, language)}`).join("\n")}`,
      buttons: inGroupsOf(2, buttons),
    };
  }

  async function show(id: string, language: Language): Promise<string | Message> {
    const words = wording[language];
    const commit = await repository.find(id);
    if (!commit) return words.unknown(code(id));
    const name = shortId(commit);
    const { text, file } = renderDiff(mask(await repository.patch(id)), language, { name });
    const buttons = [[{ label: words.revert, command: `/changes revert ${name}` }]];
    return { text: `${describe(commit, language)}\n\n${text}`, buttons, file };
  }

  async function revert(id: string, language: Language): Promise<Reply> {
    const words = wording[language];
    const result = await repository.revert(id);
    if (result.outcome === "conflict") return words.conflict(result.files.map(code).join(", "));
    if (result.outcome !== "reverted") {
      return result.outcome === "already" ? words.already : words.unknown(code(id));
    }
    await reverted.failing(rethrow).gather(result.commit);
    return {
      text: words.reverted(literal(mask(result.commit.subject).replace(/^Revert: /, ""))),
      buttons: [[{ label: words.undo, command: `/changes revert ${shortId(result.commit)}` }]],
    };
  }

  actions.add({
    name: "changes",
    about: translated(wording, "about"),
    who: ["owner"],
    chat: { usage: "[show ID | revert ID]" },
    run(args, { language }) {
      const [verb = "", id] = args.trim().split(/\s+/);
      if (/^(revert|undo|撤销)$/i.test(verb)) return id ? revert(id, language) : list(language);
      const shown = /^(show|list|查看|)$/i.test(verb) ? id : verb;
      return shown ? show(shown, language) : list(language);
    },
  });
  actions.add({
    name: "changes.list",
    input: object({ limit: coerce.number().min(1).catch(50) }),
    who: ["owner"],
    socket: true,
    async run({ limit }) {
      const commits = await repository.history({ limit: Math.min(Math.trunc(limit), 500) });
      return commits.map((commit) => ({ ...commit, subject: mask(commit.subject) }));
    },
  });
  actions.add({
    name: "changes.diff",
    input: object({ id: coerce.string() }),
    who: ["owner"],
    socket: true,
    async run({ id }) {
      const commit = await repository.find(id);
      if (!commit) throw new Error(wording.en.unknown(id));
      const patch = maskPatch(mask(await repository.patch(id)));
      return { ...commit, subject: mask(commit.subject), patch, diffs: parsePatch(patch) };
    },
  });
  actions.add({
    name: "changes.revert",
    input: object({ id: z.string(), language: z.enum(["en", "zh"]).default("en") }),
    who: ["owner"],
    console: true,
    async run({ id, language }) {
      const reply = await revert(id, language);
      return typeof reply === "string" ? { text: reply } : reply;
    },
  });
  return { repository, hooks: { reverted } };
}
