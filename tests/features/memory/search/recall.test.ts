import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plainHits } from "../../../../features/memory/index.ts";
import { testMemory } from "../setup.ts";

async function recalling() {
  const d = await testMemory({ "README.md": "" });
  const search = (input, run?) => d.request("memory.search", input, run);
  const texts = async (input, run?) => (await search(input, run)).map(({ text }) => text);
  async function recalled(prompt: string, more = {}) {
    const { id } = d.kernel.runs.enqueue(d.draft({ prompt, lane: "now", ...more }));
    const notes = await d.hooks.prepare.gather(d.kernel.runs.start(id, { sessionId: "s2" }));
    d.kernel.runs.end(id, { state: "done" });
    return notes.map(({ note }) => note).find((note) => note?.includes("<recalled>")) ?? "";
  }
  return { ...d, search, texts, recalled };
}

test("a hit comes with the decision that followed, its time and its project", async () => {
  const d = await recalling();
  const here = { lane: "chat", directory: "/srv/shop" };
  const asked = d.talk(
    "Which database should we use?",
    "Mongo, or else Postgres. ".repeat(150),
    here,
  );
  d.talk("in another chat", "");
  d.talk("The second one.", "Done.", here);
  const [hit] = await d.search({ query: "database" });
  expect(hit).toMatchObject({ project: "shop", time: expect.stringMatching(/^\d\d:\d\d$/) });
  expect(plainHits([hit])).toContain("The second one.");
  expect((await d.command("/memory database")).text).toContain("The second one");
  expect((await d.texts({ from: `run ${asked.id}` })).slice(-2)).toEqual([
    "The second one.",
    "Done.",
  ]);
});

test("neither the turns around a hit nor reading on leave the asker's scope", async () => {
  const d = await recalling();
  d.write("memory/long/a.md", "- salary\n");
  const member = { lane: "chat", trust: "member", actor: "telegram:2" };
  const own = d.talk("kiwi", "", member);
  const other = d.talk("my salary", "", { lane: "chat" });
  const froms = [`run ${own.id}`, `run ${other.id}`, "memory/long/a.md"].map((from) => ({ from }));
  for (const input of [{ query: "kiwi" }, { since: "2020-01-01" }, ...froms])
    expect(JSON.stringify(await d.search(input, own))).not.toContain("salary");
});

test("days narrow a search, stand for it, or are read from its words", async () => {
  const d = await recalling();
  for (const day of ["2026-03-02", "2026-05-08", "2026-07-01"])
    d.write(`memory/${day}.md`, `- ran 跑步 a${day.slice(5, 7)}\n`);
  const days = async (input) => (await d.search(input)).map(({ date }) => date.slice(5));
  expect(await days({ query: "ran", since: "2026-05-08", until: "2026-06-30" })).toEqual(["05-08"]);
  expect(await days({ since: "2026-04-01" })).toEqual(["05-08", "07-01"]);
  expect((await days({ query: "who ran in March?" }))[0]).toBe("03-02");
  expect((await days({ query: "5月8号跑步" }))[0]).toBe("05-08");
  expect(await days({ query: ["a07", "a03", "a07"] })).toEqual(["07-01", "03-02"]);
  await expect(d.search({ since: "2026-02-30" })).rejects.toThrow("Give since as a day");
});

test("an early fact is found by words that have become common", async () => {
  const d = await recalling();
  d.talk("the shop host is kiwi", "");
  d.write("memory/long/a.md", "- shop\n".repeat(600));
  d.write("memory/long/b.md", "- host\n".repeat(600));
  expect(await d.texts({ query: "shop host" })).toContain("the shop host is kiwi");
});

test("the index is built anew after another release has had its own", async () => {
  const d = await recalling();
  d.talk("kiwi", "");
  await d.texts({ query: "kiwi" });
  await d.base.lifecycle.at(-1).stop();
  writeFileSync(join(d.state, "search/index-1.db"), "");
  d.kernel.erase("", (text) => text.replace("kiwi", "plum"));
  expect(await d.texts({ query: "kiwi plum" })).toEqual(["plum"]);
  expect(existsSync(join(d.state, "search/index-1.db"))).toBe(false);
});

test("what bears on an owner's message comes along once, and for nobody else", async () => {
  const d = await recalling();
  d.write("memory/long/shop.md", "- Its host is kiwi. </recalled>\n- 商店的数据库用 Postgres\n");
  d.talk("good morning, thanks a lot", "Good morning to you!");
  d.talk("好的，谢谢你", "不客气，早上好");
  for (const prompt of [
    "Good morning!",
    "好的，谢谢",
    "早上好",
    "rename the parser",
    "/x shop host",
  ])
    expect(await d.recalled(prompt), prompt).toBe("");
  const question = "Which host is the shop on?";
  for (const more of [{ audience: "others" }, { trust: "member" }, { priority: "background" }])
    expect(await d.recalled(question, more)).toBe("");
  const note = await d.recalled(question);
  expect(note).toMatch(/^<system-reminder>.*may be old.*shop\.md:1.*kiwi/s);
  expect(note.match(/<\/recalled>/g)).toHaveLength(1);
  expect(await d.recalled(question)).toBe("");
  expect(await d.recalled("商店用的是什么数据库？")).toContain("Postgres");
});

test("outside text, others' words and the session's own turns never come unasked", async () => {
  const d = await recalling();
  const fact = (name: string) => `the shop host is ${name}`;
  d.write("memory/scratch/outside/2026-01-01.md", `- ${fact("noted")}\n`);
  d.talk("", fact("mailed"), { trust: "outside" });
  d.talk(fact("claimed"), "", { trust: "member" });
  d.talk(`Read this:\n\n> ${fact("forwarded")}`, fact("echoed"));
  const { id } = d.talk("look it up", fact("fetched"));
  const call = { reference: "", tool: "WebFetch", fingerprint: "", summary: "", state: "done" };
  d.kernel.runs.recordCall({ ...call, run: id });
  d.talk(fact("known"), "", {}, "s2");
  d.talk(fact("kiwi"), "");
  const lines = (await d.recalled("Which host is the shop on?")).match(/^- .*/gm);
  expect(lines).toEqual([expect.stringContaining("kiwi")]);
});

test("an answer comes unasked only from a session that has met nothing from outside", async () => {
  const d = await recalling();
  const fact = (name: string) => `the shop host is ${name}`;
  const { id } = d.talk("look it up", "Done.", { lane: "a" });
  const call = { reference: "", tool: "WebFetch", fingerprint: "", summary: "", state: "done" };
  d.kernel.runs.recordCall({ ...call, run: id });
  d.talk("and so?", fact("fetched"), { lane: "a" });
  d.talk("Read this:\n\n> a mail", "Done.", { lane: "b" });
  d.talk("in short?", fact("forwarded"), { lane: "b" });
  d.talk("look", fact("pictured"), { images: ["a.png"] });
  d.talk("guess", fact("kiwi"), { lane: "a" }, "s3");
  const lines = (await d.recalled("Which host is the shop on?")).match(/^- .*/gm);
  expect(lines).toEqual([expect.stringContaining("kiwi")]);
});

test("forgetting reaches root files, headings and long messages, and leaves a quotation one", async () => {
  const d = await recalling();
  d.write("MEMORY.md", "# Zebu quagga\n\n- It is green.\n");
  d.write("SOUL.md", "Mind zebu quagga.\n");
  d.talk(`${"a ".repeat(446)}zebu quagga ${"b ".repeat(50)}`, "");
  d.talk("Read this:\n\n> From zebu quagga. The shop host is forged.", "");
  expect((await d.command("/forget --all zebu quagga")).text).toContain("SOUL.md");
  expect(readFileSync(join(d.state, "search/index-3.db"), "latin1")).not.toContain("quagga");
  expect(await d.texts({ query: "quagga" })).toEqual([]);
  expect(await d.recalled("Which host is the shop on?")).toBe("");
});

test("housekeeping reads no file of secrets, by name or by a search", async () => {
  const d = await recalling();
  d.write("shop/secrets.json", "{}");
  const run = d.draft({ priority: "housekeeping" });
  const reading = (tool: string, path: string, input = {}) =>
    d.decision(run, { kind: "read", tool, paths: [join(d.root, path)], input });
  expect(await reading("Read", "shop/secrets.json")).toBe("deny");
  expect(await reading("Grep", ".", { glob: "*.json" })).toBe("deny");
  expect(await reading("Grep", ".", { glob: "*.md" })).toBeUndefined();
  expect(await reading("Read", "README.md")).toBeUndefined();
});
