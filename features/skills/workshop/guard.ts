// Keeps an agent from loading a skill that is only proposed, and from writing one where the
// workshop would not see it.
import { join, relative } from "node:path";
import type { Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { realPath } from "../../../core/system/paths.ts";
import type { Guarding } from "../../runs/index.ts";
import type { Context } from "../context.ts";
import { LITTER, skillRootsOf } from "../library/index.ts";
import type { Parts } from "./flow.ts";
import { nameOf } from "./proposals.ts";
import { confine } from "./trial.ts";
import { ABSENT } from "./versions.ts";
import { wording } from "./wording.ts";

/** `settle` turns the changes on the disk into proposals. */
export function addGuard(
  { hooks, home, workspace }: Context,
  { mode, proposals }: Parts,
  settle: () => void,
): void {
  const { directory } = workspace;
  const skills = join(directory, "skills");

  /** Claude Code watches the skills, so it may hold a version that lay on the disk in this turn. */
  function guardLoading({ startedAt = 0 }: Run, call: ToolCall): Guarding | undefined {
    settle();
    const name = String(Object(call.input).skill).replace(/^\//, "");
    const held = proposals
      .all()
      .find((it) => nameOf(it) === name && it.at >= startedAt && it.state !== "accepted");
    if (!held) return undefined;
    const file = join(directory, held.path, "SKILL.md");
    const instead = held.base === ABSENT ? "" : ` Read the accepted version instead: ${file}`;
    return { decision: "deny", reason: `A change to this skill is not yet accepted.${instead}` };
  }

  /** Whether an agent would load this file although no sweep sees it. */
  function escapes(path: string): boolean {
    const isLoaded = path.startsWith(`${skills}/`) || /\/\.claude\/(skills|commands)\//.test(path);
    const isSeenIn = (root: string): boolean =>
      relative(realPath(join(directory, root)), realPath(path))
        .split("/")
        .every((part) => part !== ".." && !LITTER.test(part));
    return isLoaded && !skillRootsOf(directory).some(isSeenIn);
  }

  /** An adopted workspace borrows Spotter's skills from the home, where nothing is watched. */
  function isBorrowed(path: string): boolean {
    return path.startsWith(`${home.state}/`) && path.includes("/.claude/skills/");
  }

  hooks.guard.add("workshop", (run, call) => {
    const confined = confine(run, call);
    if (confined) return confined;
    if (call.tool === "Skill") return guardLoading(run, call);
    if (call.kind !== "edit") return undefined;
    if (call.paths.some(isBorrowed)) {
      return { decision: "deny", reason: `Write the skill in ${skills}, which takes its place.` };
    }
    if (mode === "off" || !call.paths.some(escapes)) return undefined;
    const decision = run.priority === "housekeeping" ? "deny" : "ask";
    return { decision, reason: wording[run.language ?? "en"].elsewhere };
  });
}
