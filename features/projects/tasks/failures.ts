// The tasks that failed, for the inbox.
import type { Kernel } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import type { Brief, Task } from "./task.ts";

export interface FailedTask extends Task {
  /** Plain text. */
  title: string;
  /** Markdown. */
  cause: string;
}

export function failedTasks(kernel: Kernel, since: number): FailedTask[] {
  return kernel
    .records<Task>("tasks.ended")
    .values()
    .filter(({ outcome, endedAt = 0 }) => outcome === "failed" && endedAt >= since)
    .map((task) => {
      const brief = kernel.events.get(task.brief)?.payload as Brief | undefined;
      const cause = kernel.runs.get(task.setback ?? 0)?.failure?.message ?? "";
      return { ...task, title: excerpt(brief?.title ?? brief?.goal ?? ""), cause };
    });
}
