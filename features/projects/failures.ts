// The tasks and deliveries that failed, for /inbox.

import type { Language } from "../../core/kernel/index.ts";
import { maySee, type Reader } from "../../core/ports/audience.ts";
import type { Failure } from "../chat/index.ts";
import type { Delivery } from "./delivery/delivery.ts";
import type { Pipeline } from "./delivery/pipeline.ts";
import { headlineOf } from "./delivery/report.ts";
import type { TaskList } from "./tasks/list.ts";

/** Those that nobody stopped, and whose branch has not been delivered again since. */
function failedDeliveries({ workflow }: Pipeline, since: number): Delivery[] {
  const all = [...workflow.endedSince(0), ...workflow.open()];
  const isLast = ({ id, repository, branch }: Delivery): boolean =>
    !all.some((it) => it.id > id && it.repository === repository && it.branch === branch);
  return workflow
    .endedSince(since)
    .filter(({ outcome = "" }) => !["merged", "released", "stopped", "rejected"].includes(outcome))
    .filter(isLast);
}

/** A task's delivery is told with its task. */
export function failuresOf(
  list: TaskList,
  pipeline: Pipeline,
  reader: Reader & { language: Language },
  since: number,
): Failure[] {
  const tasks = list.workflow
    .endedSince(since)
    .filter(({ outcome, origin }) => outcome === "failed" && maySee(reader, origin));
  const deliveries = failedDeliveries(pipeline, since).filter((it) => maySee(reader, it.origin));
  const ofTasks = tasks
    .filter(({ successor }) => !successor)
    .map((task) => {
      const delivery = deliveries.find(({ id }) => id === task.delivery);
      return {
        id: task.id,
        title: list.title(task),
        cause: list.cause(task),
        headline: delivery && headlineOf(delivery, reader.language),
        at: task.endedAt,
        run: task.setback ?? task.worked,
        command: `/tasks ${task.id}`,
      };
    });
  const alone = deliveries
    .filter(({ id }) => !tasks.some(({ delivery }) => delivery === id))
    .map((it) => ({
      headline: headlineOf(it, reader.language),
      at: it.endedAt,
      command: "/deliver",
    }));
  return [...ofTasks, ...alone];
}
