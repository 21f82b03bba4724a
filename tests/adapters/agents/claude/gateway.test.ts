import { afterAll, expect, test } from "vitest";
import { sleeper } from "../../../../adapters/conformance/outcomes.ts";
import { installed } from "../../../support/programs.ts";
import { bash, createWorld, faults, insist, OWNER, script } from "../../../support/world.ts";

// As a service manager starts it, for a subscriber who has another program's key set.
const w = await createWorld({
  env: { PATH: "/usr/bin:/bin", SPOTTER_CLAUDE_BIN: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy" },
  rules: {
    profiles: { careful: { agent: "claude", permissions: "ask" } },
    rules: [{ name: "nightly", on: { event: "night" }, prompt: "night task", model: "retired" }],
  },
});
afterAll(() => w.close());

test("with a bare PATH the agent is found, and full asks nothing, also as root", async () => {
  await w.turn("go", [bash("sh -c 'echo ran > full'")]);
  expect(w.read("full")).toBe("ran\n");
  expect(w.shown().filter(({ text }) => text.includes("Allow"))).toEqual([]);
});

test("/status says that the key pays and not the subscription", async () => {
  // It does not wait for a slow CLI, and has the answer the next time.
  const status = async () => (await w.command("/status", "Agent:")).text;
  await expect
    .poll(status, { interval: 2000 })
    .toContain("ANTHROPIC_API_KEY pays, and overrides your subscription");
});

test("a rule whose model is refused fails, and the owner is told why", async () => {
  w.model.fail(faults.refusedModel(), "night task");
  await w.cli(["emit", "night"]);
  expect((await w.sees(/Failed.*nightly/)).text).toContain("retired");
  w.model.fail();
});

test.runIf(installed("procps"))(
  "an approved call that the gateway died in is not run again by Continue",
  async () => {
    const long = sleeper();
    await w.command("/agent careful", "careful");
    w.chat.say(OWNER, script(insist(bash(`sh -c 'echo ran >> orders; ${long.command}'`))));
    (await w.button("Allow", "orders"))();
    await long.begun();
    await w.kill();
    await w.start();
    const proceed = await w.button("Continue", "outcome unknown");
    const asked = w.model.requests.length;
    proceed();
    await w.until("the model to hear of its second try", () => w.model.requests.length > asked + 1);
    expect(w.read("orders")).toBe("ran\n");
    expect(long.pids()).toEqual([]);
  },
);
