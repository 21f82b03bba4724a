// Memory's two uses of a model: notes on a conversation that leaves the context, and the night's
// consolidation. Both are cheap runs in lanes of their own, and neither starts with nothing to read.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Base, Reply } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { Schedule } from "../../../core/ports/trigger.ts";
import { excerpt, fence, fill, translated } from "../../../core/ports/wording.ts";
import { renderDiff, scan, shortId } from "../../changes/index.ts";
import type { Runs, SessionChange } from "../../runs/index.ts";
import { memoryTask } from "../marks.ts";
import { readText } from "../workspace/index.ts";
import { factsOf } from "./entries.ts";
import * as layout from "./layout.ts";
import { type Notes, today } from "./notes.ts";
import consolidation from "./prompts/consolidate.md?raw";
import noteTaking from "./prompts/notes.md?raw";
import { noteOfTheDay } from "./remember.ts";
import { wording } from "./wording.ts";

const NOTES = "memory.notes";
const CONSOLIDATE = "memory.consolidate";
/** Less talk than this is not worth a model call. Search finds it all the same. */
const LEAST_TALK = 300;
const MOST_TALK = 60_000;
const MOST_TURNS = 200;

export const NIGHTLY: Schedule = {
  name: "memory",
  cron: "30 3 * * *",
  job: CONSOLIDATE,
  about: translated(wording, "nightly"),
};

export function addHousekeeping(
  base: Base,
  { workspace, repository, committer, corrections, search }: Notes,
  { runner, hooks }: Pick<Runs, "runner" | "hooks">,
): void {
  const { kernel, people } = base;
  const { mask } = base.secrets;
  const { directory } = workspace;
  const { runs } = kernel;
  /** By lane, the last turn that notes were taken on. */
  const noted = kernel.records<number>("memory.noted");
  /** By path, the file's hash after the last consolidation. */
  const consolidated = kernel.records<string>("memory.consolidated");
  const words = (): (typeof wording)["en"] => wording[people.ownerLanguage()];

  /** A job that is run again after a crash waits for the run that it had started. */
  async function think(
    job: Run,
    task: "notes" | "consolidate",
    prompt: string,
  ): Promise<Run | undefined> {
    const earlier = runs.lineage(job).flatMap(({ id }) => runs.recent({ parent: id }, 1));
    const { id } =
      earlier.find(({ state }) => !/failed|interrupted|stopped/.test(state)) ??
      runs.enqueue({
        kind: "agent",
        lane: `memory ${task}`,
        title: job.title,
        prompt,
        trust: "owner",
        priority: "housekeeping",
        permissions: "edits",
        parent: job.id,
        labels: memoryTask.set(task),
      });
    const run = await runner.ended(id);
    if (run.failure) throw new Error(run.failure.message);
    return run.state === "done" ? run : undefined;
  }

  function session({ lane, sessionId }: SessionChange): void {
    const after = noted.get(lane) ?? 0;
    const recent = runs.recent({ lane }, MOST_TURNS).filter(({ id }) => id > after);
    const own = new Set(recent.filter((run) => run.sessionId === sessionId).map(({ id }) => id));
    const turns = recent
      .filter((run) => own.has(run.joined ?? run.id) && run.endedAt)
      .filter(({ trust, priority }) => trust === "owner" && priority === "person")
      .reverse();
    const talk = turns.map(({ prompt, answer = "" }) => prompt + answer).join("");
    if (Buffer.byteLength(talk) < LEAST_TALK) return;
    noted.set(lane, turns.at(-1)?.id ?? after);
    runs.enqueue({
      kind: NOTES,
      lane: NOTES,
      title: words().notesTitle,
      prompt: turns.map(({ id }) => id).join(" "),
      trust: "owner",
      priority: "housekeeping",
      to: people.ownerChat(),
      language: people.ownerLanguage(),
      safe: true,
    });
  }

  /** Read when the run starts, so that what was forgotten meanwhile is not in it. */
  function transcript(job: Run | undefined): string {
    const turns = (job?.prompt.split(" ") ?? []).flatMap((id) => runs.get(Number(id)) ?? []);
    const share = Math.floor(MOST_TALK / (turns.length * 2 || 1));
    const told = turns.map(
      ({ prompt, answer = "" }) =>
        `Person: ${excerpt(prompt, share)}\nAssistant: ${excerpt(answer, share)}`,
    );
    return fence(mask(told.join("\n\n")));
  }

  async function takeNotes(job: Run): Promise<undefined> {
    const run = await think(job, "notes", noteTaking.trim());
    const facts = factsOf(run?.answer ?? "")
      .filter((fact) => /^[-*] /.test(fact) && !corrections.isRetired(fact))
      .filter((fact) => scan(fact).length === 0 && mask(fact) === fact);
    if (facts.length === 0) return;
    await committer.change(() => {
      const paths = [noteOfTheDay(directory, today(base), facts)];
      return { result: undefined, paths, subject: "Take notes on a conversation" };
    }, run?.id);
  }

  function hashes(): [path: string, hash: string][] {
    return [layout.LONG, layout.SCRATCH]
      .flatMap((folder) => layout.notesIn(directory, folder))
      .filter((path) => !layout.isOutsideNote(path))
      .map((path) => [path, factsOf(readText(join(directory, path)) ?? "").join("")] as const)
      .filter(([, facts]) => facts)
      .map(([path, facts]) => [path, createHash("sha256").update(facts).digest("base64url")]);
  }

  async function consolidate(job: Run): Promise<Reply> {
    await search.refresh();
    if (!workspace.managed()) return undefined;
    await committer.sweep();
    const before = hashes();
    const changed = before.filter(([path, hash]) => consolidated.get(path) !== hash);
    const listed = (files: typeof before): string => files.map(([path]) => `- ${path}`).join("\n");
    const prompt = fill(consolidation, {
      today: today(base),
      changed: listed(changed),
      // The run has no shell, and an agent may have no other way to list a folder.
      others: listed(before.filter((it) => !changed.includes(it))) || "(none)",
      memoryCap: layout.CAPS[layout.MEMORY_FILE] ?? 0,
      userCap: layout.CAPS[layout.USER_FILE] ?? 0,
    });
    const run = changed.length > 0 ? await think(job, "consolidate", prompt) : undefined;
    if (run) await committer.sweep(run);
    else if (changed.length > 0) return undefined;
    await committer.change(() => {
      const paths = layout.archiveScratch(directory, today(base)).flatMap(Object.values);
      return { result: undefined, paths, subject: "Archive expired notes" };
    }, job.id);
    if (!run) return undefined;
    // A daily note written meanwhile is still new tomorrow; the night's own edits are not.
    const seen = [...before, ...hashes().filter(([path]) => path.startsWith(layout.LONG))];
    kernel.transaction(() => {
      for (const [path, hash] of new Map(seen)) consolidated.set(path, hash);
    });
    return report(run);
  }

  async function report(run: Run): Promise<Reply> {
    const commit = (await repository.history()).find((it) => it.run === run.id);
    if (!commit) return undefined;
    const name = shortId(commit);
    const patch = mask(await repository.patch(commit.id));
    const { text, file } = renderDiff(patch, people.ownerLanguage(), { name });
    const buttons = [[{ label: words().revert, command: `/changes revert ${name}` }]];
    return { text: `${words().consolidated}\n\n${text}`, file, buttons };
  }

  hooks.jobs.set(NOTES, takeNotes).set(CONSOLIDATE, consolidate);
  hooks.session.add("memory", session);
  hooks.prepare.add("memory notes", (run) =>
    memoryTask.of(run) === "notes" ? { note: transcript(runs.get(run.parent ?? 0)) } : undefined,
  );
  hooks.present.add("memory", (letter, run) =>
    run.kind === CONSOLIDATE && run.state === "done" ? { ...letter, silent: true } : undefined,
  );
}
