import { expect, test } from "vitest";
import { originOf } from "../../../../features/projects/steps/index.ts";
import { TaskList } from "../../../../features/projects/tasks/list.ts";
import { testBase } from "../../../support/base.ts";

function board() {
  const { base, runHooks } = testBase();
  const list = new TaskList(base, { hooks: runHooks } as never, {} as never);
  const origin = originOf(undefined, base.people);
  const named = (id: number) => `${list.title(list.workflow.require(id))}${id}`;
  return {
    list,
    plan: (tasks: Record<string, (string | number)[]>, project = "/shop") =>
      list.add(
        Object.entries(tasks).map(([key, after]) => ({ key, goal: key, after })),
        origin,
        project,
      ),
    end(outcome, ...ids: number[]) {
      for (const id of ids) list.workflow.update(id, { outcome, endedAt: 1 });
    },
    again: (id: number) => list.addAfresh(list.workflow.require(id)).id,
    open: () => list.workflow.open().map(({ id, after }) => [id, ...after].map(named).join(" ")),
  };
}

test("a failed task is tried again with all that it blocked, each in its own plan", () => {
  const { list, plan, end, again, open } = board();
  plan({ a: [], b: ["a"], c: ["b"], d: ["c"] });
  plan({ e: [3] }, "/blog");
  end("done", 1);
  end("failed", 2);
  end("blocked", 3, 4, 5);
  expect(again(2)).toBe(6);
  expect(open()).toEqual(["b6 a1", "c7 b6", "d8 c7", "e9 c7"]);
  expect(list.workflow.require(6)).toMatchObject({ plan: [6, 7, 8], project: "/shop" });
  expect(list.workflow.require(9)).toMatchObject({ plan: [9], project: "/blog" });
});

test("a task stays blocked until the last of its failures is tried again, and comes back once", () => {
  const { plan, end, again, open } = board();
  plan({ a: [], b: [], x: [], c: ["a", "b"], y: ["a", "x"] });
  end("failed", 1, 2);
  end("dropped", 3);
  end("blocked", 4, 5);
  again(1);
  expect(open()).toEqual(["a6"]);
  again(2);
  expect(open()).toEqual(["a6", "b7", "c8 a6 b7"]);
  end("failed", 6);
  end("blocked", 8);
  again(6);
  expect(open()).toEqual(["b7", "a9", "c10 a9 b7"]);
});
