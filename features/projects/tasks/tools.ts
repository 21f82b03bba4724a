// How an agent hands work over.

import { z } from "zod";
import type { Base, Who } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { Pipeline } from "../delivery/pipeline.ts";
import type { ProjectList } from "../list/list.ts";
import { originOf, refuseIfNested } from "../steps/index.ts";
import type { TaskControls } from "./controls.ts";
import type { Planned, TaskList } from "./list.ts";
import delegateTool from "./prompts/delegate-tool.md?raw";
import planTool from "./prompts/plan-tool.md?raw";
import { briefSchema } from "./task.ts";

const who: Who[] = ["owner", "any run"];
const project = z.string().optional().describe("A project's name or a folder. Default: this one.");
const plannedSchema = briefSchema.required({ verify: true }).extend({
  key: z.string().optional().describe("What later tasks in the list call it."),
  after: z
    .array(z.union([z.string(), z.int()]))
    .optional()
    .describe("Keys of earlier tasks in the list, or numbers on the board, whose work it needs."),
});

export function addTaskTools(
  { people, actions }: Base,
  projects: ProjectList,
  { list, controls, pipeline }: { list: TaskList; controls: TaskControls; pipeline: Pipeline },
): void {
  async function add(planned: Planned[], name: string | undefined, run?: Run): Promise<string> {
    refuseIfNested(run);
    const directory = projects.requireDirectory(name, run?.directory);
    if (planned.some(({ deliver, verify }) => deliver && !verify)) {
      throw new Error("Only verified work is delivered. Give verify too.");
    }
    if (planned.some(({ deliver }) => deliver)) await pipeline.target(directory);
    const isElsewhere = run !== undefined && directory !== run.directory;
    const tasks = list.add(planned, originOf(run, people), directory, isElsewhere);
    return [
      ...tasks.map((task) => `Task ${task.id}: ${list.title(task)}`),
      tasks[0]?.stage === "consent" && "An owner has been asked to allow this, and it begins then.",
      run?.kind === "agent"
        ? "The result will come to you as a new message. Do not wait or poll for it."
        : "The result goes to the chat.",
    ]
      .filter(Boolean)
      .join("\n");
  }

  actions.add({
    name: "delegate",
    who,
    audience: "others",
    tool: {
      description: delegateTool.trim(),
      brief: "Hand slow work to a background agent.",
      doing: { en: "Handing work over", zh: "正在交给后台" },
    },
    input: briefSchema.extend({ project }),
    run: ({ project, ...brief }, { run }) => add([brief], project, run),
  });
  actions.add({
    name: "plan",
    who,
    audience: "others",
    tool: {
      description: planTool.trim(),
      brief: "Put verified tasks on the board.",
      doing: { en: "Planning tasks", zh: "正在规划任务" },
    },
    input: z.object({ tasks: z.array(plannedSchema).min(1).max(20), project }),
    run: ({ tasks, project }, { run }) => add(tasks, project, run),
  });
  actions.add({
    name: "task",
    who,
    audience: "others",
    tool: {
      description: "Lists the background tasks, shows one, or drops one. Not for polling.",
      brief: "List, show or drop background tasks.",
      doing: { en: "Looking at the tasks", zh: "正在查看任务" },
    },
    input: z.object({ action: z.enum(["list", "show", "drop"]), id: z.int().optional() }),
    async run({ action, id = 0 }, { run }) {
      const viewer = { ...originOf(run, people), language: "en" as const };
      if (action === "list") return controls.list(viewer).text;
      return action === "show" ? controls.show(id, viewer).text : controls.drop(id, viewer);
    },
  });
}
