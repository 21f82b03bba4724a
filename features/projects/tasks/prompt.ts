// What a task's agent is told.
import { fence, fill } from "../../../core/ports/wording.ts";
import { quote } from "../../runs/index.ts";
import type { TaskList } from "./list.ts";
import againPrompt from "./prompts/again.md?raw";
import feedbackPrompt from "./prompts/feedback.md?raw";
import taskPrompt from "./prompts/task.md?raw";
import worktreeNote from "./prompts/worktree.md?raw";
import type { Task } from "./task.ts";

export function promptFor(list: TaskList, task: Task, hint?: string): string {
  const { goal, acceptance, artifact, verify, feedback } = list.brief(task);
  const before = task.after.map((id) => quote(list.result(list.workflow.require(id), "en")));
  const sections = {
    Goal: goal,
    Acceptance: acceptance,
    "Artifact, which must exist in the end": artifact,
    "Verification, which Spotter runs after your turn": verify && fence(verify, "sh"),
    "Results of the tasks before this one": before.join("\n\n"),
    "Files in which those tasks left conflict markers": task.conflicts?.join("\n"),
    "Why the last try failed": task.tries > 0 && quote(list.setback(task)),
    "The person's advice": hint,
  };
  const brief = Object.entries(sections)
    .flatMap(([heading, text]) => (text ? [`## ${heading}\n\n${text}`] : []))
    .join("\n\n");
  const template = feedback ? feedbackPrompt : task.tries > 0 ? againPrompt : taskPrompt;
  const prompt = fill(template, { id: task.id, brief });
  return task.checkout ? `${prompt}\n\n${worktreeNote.trim()}` : prompt;
}
