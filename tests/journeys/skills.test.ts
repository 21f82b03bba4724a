import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { digest } from "../../features/skills/check/index.ts";
import { folderWith } from "../features/changes/files.ts";
import { bash, call, createWorld, faults, say, type World } from "../support/world.ts";

const skill = (name: string, body: string) =>
  `---\nname: ${name}\ndescription: Use it for ${name}.\n---\n${body}\n`;
const read = (pattern: RegExp) => (request: { text: string }) =>
  call("Read", { file_path: pattern.exec(request.text)?.[0] });

let world: World;
beforeAll(async () => {
  world = await createWorld();
  world.model.when(
    "Review a proposed change",
    read(/\S+change\.diff/),
    say("Harmless.\nVERDICT: accept"),
  );
});
afterAll(() => world.close());

/** What the real CLI hands the model when it loads the skill. */
async function loaded(name: string) {
  const { requests } = await world.turn("use it", [call("Skill", { skill: name })]);
  return requests
    .at(-1)
    ?.history.split(requests[0]?.text ?? "")
    .at(-1);
}

test("Claude Code is given the skills, and loads an installed one on demand", async () => {
  mkdirSync(join(world.root, "ship"));
  writeFileSync(join(world.root, "ship/SKILL.md"), skill("ship", "Take the old road."));
  expect(await world.cli(["skills", "add", "ship"])).toMatchObject({
    code: 0,
    stdout: "ship: installed\n",
  });
  await world.command("/skills", "Use it for ship");
  const { request } = await world.turn("/learn");
  const given = `${request?.system}${request?.history}`;
  for (const text of ["Use it for ship", "self-evolve", "investigate", "Find the source"]) {
    expect(given).toContain(text);
  }
  expect(given).not.toContain("old road");
});

test("an agent's edit of a skill, by any route, is not live until it is accepted", async () => {
  const file = world.file("skills/ship/SKILL.md");
  mkdirSync(join(world.root, "added"));
  writeFileSync(join(world.root, "added/SKILL.md"), skill("added", "By the CLI."));
  const { requests } = await world.turn("improve them", [
    call("Write", {
      file_path: world.file("skills/fresh/SKILL.md"),
      content: skill("fresh", "By a tool."),
    }),
    bash("cd .cl*/sk*/ship && sed s/old/new/ SKILL.md > x && mv x SKILL.md"),
    bash(`spotter skills add ${world.root}/added`),
    call("Skill", { skill: "ship" }),
  ]);
  expect(requests.at(-1)?.history).toContain("not yet accepted");
  expect(requests.at(-1)?.history).not.toContain("new road");
  const accept = await world.button("Accept", "new road");
  await world.button("Accept", "By a tool");
  await world.button("Accept", "By the CLI");
  expect(accept.message.text).toContain("Harmless");
  const reviews = world.model.requests.flatMap(({ toolResults }) => toolResults);
  expect(reviews.some(({ text }) => text.includes("+Take the new road"))).toBe(true);
  expect(["fresh", "added"].filter((name) => existsSync(world.file(`skills/${name}`)))).toEqual([]);
  expect(await loaded("ship")).toContain("old road");
  accept();
  const undo = await world.button("Roll back");
  expect(await loaded("ship")).toContain("new road");
  undo();
  await world.sees("rolled back");
  expect([existsSync(file), world.read("skills/ship/SKILL.md")]).toEqual([
    true,
    skill("ship", "Take the old road."),
  ]);
}, 120_000);

test("/evolve repairs in one commit, by evidence and with no command, and reports what is left", async () => {
  const file_path = world.file("memory/long/deploy.md");
  world.write("memory/long/deploy.md", "[one](moved.md)\n\n[two](gone.md)\n");
  const trader = folderWith({ "trades.csv": "5\n-100\n-100\n" });
  await world.cli(["projects", "add", trader.root]);
  const [evidence, note] = [join(trader.root, "trades.csv"), world.file("MEMORY.md")];
  const claim = `${trader.root} 只有 1 笔交易`;
  world.write("MEMORY.md", `- ${claim}\n`);
  const facts = [{ id: digest("MEMORY.md", claim), holds: false, evidence, found: "3 笔，-195" }];
  world.model.when(
    "Spotter's self-check",
    call("Read", { file_path: evidence }),
    call("Read", { file_path: note }),
    call("Edit", { file_path: note, old_string: "只有 1", new_string: "有 9" }),
    call("Edit", { file_path: note, old_string: "只有 1", new_string: "据 trades.csv 有 3" }),
    read(/\S+briefing\.json/),
    call("Read", { file_path }),
    call("Edit", { file_path, old_string: "moved.md", new_string: "USER.md" }),
    bash("touch ran"),
    say(`I fixed all.\n\`\`\`json\n${JSON.stringify({ facts })}\n\`\`\``),
  );
  const report = await world.command("/evolve", "/10");
  expect(report.text).toMatch(
    /9\.5\/10.*Fixed.*trades\.csv has: 3 笔.*moved\.md.*Findings.*gone\.md/s,
  );
  expect(world.read("MEMORY.md")).toContain("有 3");
  expect(existsSync(world.file("ran"))).toBe(false);
  expect(await world.request("check.history")).toMatchObject([{ score: 9.5, fixed: 2 }]);
  (await world.button("Revert", "/10"))();
  await world.sees("Reverted");
  expect(world.read("memory/long/deploy.md")).toContain("moved.md");
});

test("the report arrives when the model refuses, and the check needs no gateway", async () => {
  world.model.fail(faults.noCredit());
  expect((await world.command("/evolve", "/10")).text).toContain("Mechanical check only");
  await world.stop();
  const { code, stdout } = await world.cli(["check", "--json"]);
  expect([code, JSON.parse(stdout).score]).toEqual([1, 9]);
});
