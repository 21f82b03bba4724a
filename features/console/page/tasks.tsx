import type { VNode } from "preact";
import type { TaskSummary } from "../../projects/index.ts";
import { ask } from "./calls.ts";
import { Act } from "./controls.tsx";
import { Deliveries } from "./deliveries.tsx";
import { Markdown, plainOf } from "./markdown.tsx";
import { Badge, Empty, Loaded, RunLink, type Tone } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

const COLUMNS = ["asking", "waiting", "working", "ended"] as const;
type Column = (typeof COLUMNS)[number];
const TONES: Record<Column, Tone> = {
  asking: "warn",
  waiting: "plain",
  working: "busy",
  ended: "bad",
};

function columnOf({ endedAt, question, state }: TaskSummary): Column {
  if (endedAt) return "ended";
  if (question !== undefined) return "asking";
  return state === "waiting" ? "waiting" : "working";
}

function Task({ task }: { task: TaskSummary }): VNode {
  const { words, language, order, toast } = useScene();
  const { id, title, state, after, tries, branch, run, question, endedAt } = task;
  const { reason, result, failedRun, canRetry } = task;
  const shownRun = failedRun ?? run;
  const act = async (verb: "again" | "drop"): Promise<void> =>
    toast(plainOf(await ask<string>("tasks.act", { id, verb, language })));
  const column = columnOf(task);
  return (
    <li class="card">
      <strong>{title}</strong>
      <small>
        <span>#{id}</span>
        <Badge tone={state === "done" ? "good" : TONES[column]}>{words.taskStates[state]}</Badge>
        {after.length > 0 && <span>{words.after(after.map((it) => `#${it}`).join(", "))}</span>}
        {tries > 1 && <span>{words.tries(tries)}</span>}
        {shownRun && <RunLink id={shownRun} />}
      </small>
      {branch && <code>{branch}</code>}
      {[reason, result].map(
        (text, place) =>
          text && (
            <div key={place} class="long">
              <Markdown text={text} />
            </div>
          ),
      )}
      <div class="actions">
        {canRetry && <Act does={() => act("again")}>{words.tryAgain}</Act>}
        {column === "asking" && !canRetry && (
          <Act does={() => order(`/inbox ask ${question}`)}>{words.deal.question}</Act>
        )}
        {!endedAt && <Act does={() => act("drop")}>{words.drop}</Act>}
        <Act class="quiet" does={() => order(`/tasks ${id}`)}>
          {words.details}
        </Act>
      </div>
    </li>
  );
}

function Board(): VNode {
  const { words } = useScene();
  return (
    <Loaded answer={useAnswer<TaskSummary[]>("tasks.list")}>
      {(tasks) =>
        tasks.length === 0 ? (
          <Empty>{words.noTasks}</Empty>
        ) : (
          <div class="board">
            {COLUMNS.map((column) => {
              const these = tasks.filter((task) => columnOf(task) === column);
              return (
                <section key={column} aria-label={words.columns[column]}>
                  <h2>
                    {words.columns[column]} <small>{these.length}</small>
                  </h2>
                  <ul>
                    {these.map((task) => (
                      <Task key={task.id} task={task} />
                    ))}
                  </ul>
                </section>
              );
            })}
          </div>
        )
      }
    </Loaded>
  );
}

export function Tasks(): VNode {
  return (
    <div class="stack">
      <Board />
      <Deliveries />
    </div>
  );
}
