import { expect, test } from "vitest";
import { againstRepeats, marksOf } from "../../../../features/runs/runner/repeats.ts";
import { wording } from "../../../../features/runs/runner/wording.ts";

const marks = (command) => marksOf({ command }, command);
const ran = (command, run = 1) => ({
  ...marks(command),
  ...{ run, attempt: 1, state: "started", summary: command },
});
const verdict = (calls, command, isConfined = false) =>
  againstRepeats({ id: 2, attempts: 1 }, marks(command), calls, wording.en, isConfined)?.decision;

test.each([
  ["./pay.sh 100", "./pay.sh  100", "deny"],
  ["./pay.sh 100", `./pay.sh "100"; # again`, "deny"],
  ["echo x >> log", "echo 'x'>>log", "deny"],
  ["./pay.sh 100", "sh -c './pay.sh 100'", "deny"],
  ["./pay.sh 100; sleep 30", "./pay.sh 100", "ask"],
  ["./pay.sh 100", "cd . && bash pay.sh 100.00", "ask"],
  ["echo x >> log", "printf 'x\\n' >> ./log", "ask"],
  ["git push origin main", "git -C . push", "ask"],
  ["npm run send", "pnpm send", "ask"],
  ["curl -d a=1 https://pay.test/x", "curl -s https://pay.test/x --data a=1", "ask"],
  [`node -e "pay(1)"`, `node -e 'pay( 1 );'`, "ask"],
  ["git push origin main", "git status && git log -1", undefined],
  ["echo x >> log", "cat log", undefined],
  ["touch a", "touch b", undefined],
  ["make build", "make test", undefined],
])("after %j, Continue meets %j with %s", (before, command, expected) =>
  expect(verdict([ran(before)], command)).toBe(expected),
);

test("in the sandbox only the same words are a repeat", () => {
  expect(verdict([ran("./pay.sh 100")], "./pay.sh  100", true)).toBe("deny");
  expect(verdict([ran("./pay.sh 100")], "./pay.sh 200", true)).toBeUndefined();
});

test("a likeness is asked about once, and a call that never ran is none", () => {
  expect(verdict([ran("git add a"), ran("git add b", 2)], "git add c")).toBeUndefined();
  expect(verdict([{ ...ran("./pay.sh 1"), state: "refused" }], "./pay.sh 2")).toBeUndefined();
});
