import type { DeliverySummary } from "../../features/projects/delivery/index.ts";
import type { TaskSummary } from "../../features/projects/tasks/index.ts";
import type { Context } from "../context.ts";
import { table } from "../table.ts";

export async function tasks(context: Context, options: { json?: boolean }): Promise<void> {
  const all = await context.request<TaskSummary[]>("tasks.list");
  const rows = all.map(({ id, state, branch = "", title }) => [`${id}`, state, branch, title]);
  context.show(options, all, table(rows, process.stdout.columns) || "The board is empty.");
}

export async function deliveries(context: Context, options: { json?: boolean }): Promise<void> {
  const all = await context.request<DeliverySummary[]>("deliveries.list");
  const rows = all.map((it) => [
    `${it.id}`,
    it.state,
    it.branch,
    it.commit.slice(0, 7),
    it.repository,
  ]);
  context.show(options, all, table(rows, process.stdout.columns) || "Nothing has been delivered.");
}
