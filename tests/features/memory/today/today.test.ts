import { expect, test } from "vitest";
import { folderWith } from "../../changes/files.ts";
import { day, testMemory } from "../setup.ts";

const named = (offset) => `${day(offset)} ${new Date(day(offset)).toUTCString().slice(0, 3)}`;

test("/today gives what is due, waiting, failed and unfinished", async () => {
  const d = await testMemory({
    "todo/inbox.md": `- [ ] later\n- [ ] big p1\n- [ ] late due:${day(-2)}\n- [x] paid\n- [ ] zz snooze:${day(1)}\n`,
    "todo/backlog.md": `- [ ] some day\n- [ ] soon due:${day(3)}\n`,
  });
  const project = folderWith({ "a.txt": "" });
  project.git("init", "--quiet", "--initial-branch=main");
  d.talk("work", "done", { directory: project.root });
  for (const name of ["backup", "backup", "probe"]) {
    const { id } = d.kernel.runs.enqueue(d.draft({ rule: { name, version: "" } }));
    d.kernel.runs.end(id, { state: "failed", failure: { kind: "other", message: "Disk full." } });
  }
  d.talk("", "fine again", { rule: { name: "probe", version: "" } });
  d.kernel.questions.ask({
    kind: "k",
    key: "k",
    lane: "l",
    text: "**Ship?**",
    options: [],
    to: [],
  });
  const { text } = await d.command("/today");
  expect(text.match(/^- .*/gm)).toEqual([
    `- late · **overdue** since ${named(-2)}`,
    "- big · P1",
    `- soon · due ${named(3)}`,
    "- later",
    "- 1 more in the backlog",
    "- Ship?",
    "- backup: Disk full. (/why 3)",
    expect.stringMatching(/\(main\): 1 uncommitted$/),
  ]);
});

test("services are shown with their state, and their failure costs nothing else", async () => {
  const d = await testMemory({ "todo/inbox.md": "- [ ] tea\n" });
  d.seen.services = async () => [{ name: "web", project: "shop", state: "down" }];
  expect(await d.tool("today", {})).toContain("shop/web: down");
  d.seen.services = () => Promise.reject(new Error("make is missing"));
  expect((await d.command("/today")).text).toMatch(/tea.*Unknown: make is missing/s);
  await expect(d.tool("today", {}, d.talk("", "", { trust: "member" }))).rejects.toThrow(/owner/);
});
