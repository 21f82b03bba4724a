// /changes: every commit that Spotter made in the workspace can be read and taken back from a phone.

import type { Language, Message } from "../../core/kernel/index.ts";
import type { Feature, Reply } from "../../core/ports/feature.ts";
import { code, formatTime, literal } from "../../core/ports/wording.ts";
import { type FileDiff, parsePatch, renderDiff } from "./diff.ts";
import { maskPatch } from "./masking.ts";
import type { Commit, Repository } from "./repository.ts";
import { wording } from "./wording.ts";

export interface ChangesNeeds {
  repository: Repository;
  timezone: string;
  /** Hides secrets, and what was forgotten. */
  mask(text: string): string;
  /** Files have changed under the agents. */
  reverted(commit: Commit): Promise<void>;
}

/** The answer to `changes.diff` with `{ id }`. `changes.list` with `{ limit? }` gives commits. */
export interface ChangeDetail extends Commit {
  patch: string;
  diffs: FileDiff[];
}

const LISTED = 8;

export function shortId({ id }: Pick<Commit, "id">): string {
  return id.slice(0, 7);
}

export function createChanges({ repository, timezone, mask, reverted }: ChangesNeeds): Feature {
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
      buttons: buttons.flatMap((_, at) => (at % 2 ? [] : [buttons.slice(at, at + 2)])),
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
    await reverted(result.commit);
    return {
      text: words.reverted(literal(mask(result.commit.subject).replace(/^Revert: /, ""))),
      buttons: [[{ label: words.undo, command: `/changes revert ${shortId(result.commit)}` }]],
    };
  }

  return {
    name: "changes",
    commands: [
      {
        name: "changes",
        usage: "[show ID | revert ID]",
        about: { en: wording.en.about, zh: wording.zh.about },
        run(args, { language }) {
          const [verb = "", id] = args.trim().split(/\s+/);
          if (/^(revert|undo|撤销)$/i.test(verb)) return id ? revert(id, language) : list(language);
          const shown = /^(show|list|查看|)$/i.test(verb) ? id : verb;
          return shown ? show(shown, language) : list(language);
        },
      },
    ],
    requests: {
      "changes.list": {
        async handle(input): Promise<Commit[]> {
          const limit = Math.trunc(Number((input as { limit?: unknown } | undefined)?.limit));
          const commits = await repository.history({
            limit: limit > 0 ? Math.min(limit, 500) : 50,
          });
          return commits.map((commit) => ({ ...commit, subject: mask(commit.subject) }));
        },
      },
      "changes.diff": {
        async handle(input): Promise<ChangeDetail> {
          const id = String((input as { id?: unknown } | undefined)?.id);
          const commit = await repository.find(id);
          if (!commit) throw new Error(wording.en.unknown(id));
          const patch = maskPatch(mask(await repository.patch(id)));
          return { ...commit, subject: mask(commit.subject), patch, diffs: parsePatch(patch) };
        },
      },
    },
  };
}
