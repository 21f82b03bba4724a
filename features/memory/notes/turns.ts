// Memory's part in every turn. An ordinary one meets two file reads here, and no model call.
import type { Base } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { ChatHooks } from "../../chat/index.ts";
import type { RunHooks } from "../../runs/index.ts";
import { selfReview } from "../marks.ts";
import { guard } from "./guard.ts";
import type { Notes } from "./notes.ts";
import { guardAfterOutsideText } from "./outside-text.ts";
import { guardPrivate, privateScope } from "./privacy.ts";
import { wording } from "./wording.ts";

export function followTurns(base: Base, notes: Notes, runs: RunHooks, chat: ChatHooks): void {
  const { committer, snapshots, imports } = notes;
  const { directory } = notes.workspace;
  /** By run: what was edited by hand before it could write is committed, and so is never its. */
  const cleared = new Map<number, Promise<void>>();

  function beforeWriting({ id }: Run): Promise<void> {
    const sweeping = cleared.get(id) ?? committer.sweep();
    cleared.set(id, sweeping);
    return sweeping;
  }

  chat.route.add("memory", () => void snapshots.renewIfCorrected());
  runs.instructions.add("memory", async (work) => {
    await imports.update(work.directory);
    return snapshots.for(work, imports.indexesOf(work.directory));
  });
  runs.prepare.add("memory", async (run) => {
    if (run.kind === "command") await beforeWriting(run);
    return undefined;
  });
  runs.scope.add("memory", (work) => privateScope(directory, work));
  runs.guard.add(
    "memory",
    (run, call) => guard(directory, run, call) ?? guardPrivate(directory, run, call),
  );
  guardAfterOutsideText(base.kernel, runs, directory);
  runs.beforeCall.add("memory", (run, call) =>
    !call || call.kind === "edit" || call.kind === "command" ? beforeWriting(run) : undefined,
  );
  runs.after.add("memory", async (run) => {
    cleared.delete(run.id);
    snapshots.renewIfCorrected();
    if (selfReview.of(run)) return;
    await committer.sweep(run);
    if (run.kind === "agent") await imports.update();
  });
  base.status.add("memory", (language) => {
    const trouble = committer.trouble();
    return trouble ? [wording[language].noCommit(literal(trouble))] : [];
  });
}
