import { expect, test } from "vitest";
import { describeCall } from "../../../../adapters/agents/claude/calls.ts";
import { doingOf } from "../../../../features/runs/runner/doing.ts";

const toolbox = {
  doing: (name) => (name === "todo" ? { en: "To-dos", zh: "正在处理待办" } : undefined),
};

test.each([
  ["mcp__spotter__todo", {}, "zh", "正在处理待办"],
  ["mcp__spotter__todo", { command: "add milk" }, "en", "To-dos: add milk"],
  ["Bash", { command: "npm test", description: "运行测试" }, "zh", "运行测试"],
  ["Bash", { command: "npm test" }, "en", "Running npm test"],
  ["Read", { file_path: "/shop/cart.js" }, "zh", "正在读取 cart.js"],
  ["TodoWrite", { todos: [] }, "en", "Thinking"],
  ["mcp__browser__take_screenshot", {}, "en", "Using take screenshot"],
])("progress says what %s %j is doing", (name, input, language, said) => {
  expect(doingOf(describeCall("1", name, input, "/shop"), toolbox, language)).toBe(said);
});
