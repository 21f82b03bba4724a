import fc from "fast-check";
import { expect, test } from "vitest";
import { openRepository } from "../../../../features/changes/index.ts";
import { parseDay } from "../../../../features/memory/todo/dates.ts";
import { snoozedUntil, ticked, withAdded } from "../../../../features/memory/todo/edit.ts";
import { parseTodos } from "../../../../features/memory/todo/parse.ts";
import "../../../support/seed.ts";
import { button, day, testMemory } from "../setup.ts";

const MONDAY = "2027-01-04";
const INBOX = "todo/inbox.md";

test.each([
  [
    "- [ ] taxes due:2027-04-15 p1 ~1h30m",
    { title: "taxes", due: "2027-04-15", priority: 1, minutes: 90 },
  ],
  ["* [X] rent", { title: "rent", done: true }],
  [
    "12) [] 修复告警 截止：1月8日 预计2小时",
    { title: "修复告警", due: "2027-01-08", minutes: 120 },
  ],
  ["－ 【 】 三月五号前交报告", { due: "2027-03-05" }],
  ["+ [ ] renew (due Jan 9, 2027) !!", { title: "renew", due: "2027-01-09", priority: 1 }],
  ["- [ ] call due:03/04/2027", { due: undefined, problem: "03/04/2027" }],
  ["- [ ] call due:2027-02-30", { due: undefined, problem: "2027-02-30" }],
  ["- [ ] call snooze:tomorrow", { snoozed: undefined, problem: "tomorrow" }],
  ["- [ ] 交租 截止：周五", { due: "2027-01-08", problem: "周五" }],
  ["- [ ] call due:friday added:2026-12-28", { due: "2027-01-01", problem: undefined }],
])("reads %s", (line, fields) => {
  expect(parseTodos(`${line}\r\n`, MONDAY)).toMatchObject([fields]);
});

test("nesting is kept; links, examples and comments are no to-dos", () => {
  const text =
    "- [ ] a\n\t- [ ] b\n- [x](http://a.example)\n```\n- [ ] c\n```\n<!--\n- [ ] d\n-->\n";
  expect(parseTodos(text, MONDAY).map(({ title, depth }) => title + depth)).toEqual(["a0", "b1"]);
});

test.each([
  ["call Ann tomorrow", "call Ann due:2027-01-05"],
  ["pay rent by Friday", "pay rent due:2027-01-08"],
  ["下周三交房租", "交房租 due:2027-01-13"],
  ["dentist day after tomorrow", "dentist due:2027-01-06"],
  ["renew passport by Oct 15", "renew passport due:2027-10-15"],
  ["call Bob next Friday", "call Bob due:2027-01-15"],
  ["call Di tomorrow.", "call Di due:2027-01-05"],
  ["call Ed tomorrow at 3pm", "call Ed at 3pm due:2027-01-05"],
  ["call Ed at 3 pm tomorrow p1", "call Ed at 3 pm p1 due:2027-01-05"],
  ["Tomorrow, call Flo", "call Flo due:2027-01-05"],
  ["drop the cat off on sat", "drop the cat off due:2027-01-09"],
  ["water plants in 3 days", "water plants due:2027-01-07"],
  ["file taxes due Jan 3", "file taxes due:2028-01-03"],
  ["记得明天交水费。", "记得交水费 due:2027-01-05"],
  ["明天下午3点开会", "下午3点开会 due:2027-01-05"],
  ["明晚聚餐", "晚上聚餐 due:2027-01-05"],
  ["周五前交报告", "交报告 due:2027-01-08"],
  ["周五前往上海", "前往上海 due:2027-01-08"],
  ["三天后复查", "复查 due:2027-01-07"],
  ["下个星期二面试", "面试 due:2027-01-12"],
  ["下下周搬家", "搬家 due:2027-01-18"],
  ["call Ed tomorrow at 3:30 p.m.", "call Ed at 3:30 p.m. due:2027-01-05"],
  ["下下周一出差", "出差 due:2027-01-18"],
  ["明年12月31日续签", "续签 due:2028-12-31"],
])("adding %s pins its day", (typed, line) => {
  expect(withAdded("* [ ] a", typed, MONDAY)).toBe(`* [ ] a\n* [ ] ${line}\n`);
});

test.each([
  "plan the holiday",
  "sit in the sun",
  "gym every Monday",
  "plan for Black Friday",
  "prepare for tomorrow",
  "read tomorrow's agenda",
  "move the call from Monday to Friday",
  "Monday standup notes",
  "ask about the day before tomorrow",
  "upgrade to 3.14",
  "pay Friday next week",
  "下周末搬家",
  "每周三开会",
  "一周三次跑步",
  "说明天气情况",
  "整理上周五的记录",
  "准备明天的会议",
  "周一到周五值班",
  "写下周报",
])("adding %s leaves its words whole", (typed) => {
  expect(withAdded("", typed, MONDAY)).toBe(`- [ ] ${typed}\n`);
});

test("a number, however it is typed, never picks a to-do by its words", async () => {
  const list = "- [ ] milk\n- [ ] Ann\n- [ ] invoice 2024\n";
  const d = await testMemory({ [INBOX]: list });
  await d.command("/todo");
  for (const typed of ["done 2.", "Done #2!", "完成２。", "完成第2条", "done: no. 2", "完成Ann"]) {
    d.write(INBOX, list);
    await d.command(`/todo ${typed}`);
    expect(d.read(INBOX), typed).toBe(list.replace("[ ] Ann", "[x] Ann"));
  }
  await d.command("/todo done 1-2 and 3");
  expect(d.read(INBOX)).toBe(list.replaceAll("[ ]", "[x]"));
});

test("a to-do gets another date, or is removed with what is nested in it", async () => {
  const d = await testMemory();
  d.write(INBOX, "- [ ] trip due:2027-02-01\r\n  - [ ] pack\r\n- [ ] tea\r\n");
  expect((await d.command("/todo due trip 2030-05-06")).text).toBe("Due 2030-05-06 Mon: trip");
  await d.command("/todo 改期 tea 到明天");
  const dated = `- [ ] trip due:2030-05-06\r\n  - [ ] pack\r\n- [ ] tea due:${day(1)}\r\n`;
  expect(d.read(INBOX)).toBe(dated);
  const removed = await d.command("/todo remove trip");
  expect(removed.text).toBe("Removed: trip, pack");
  expect(d.read(INBOX)).toBe(`- [ ] tea due:${day(1)}\r\n`);
  await openRepository(d.root).revert(button(removed).replace("/changes revert ", ""));
  await d.command("/todo due tea none");
  expect(d.read(INBOX)).toBe(dated.replace(` due:${day(1)}`, ""));
});

test("the tool refuses a verb that it does not know", async () => {
  const d = await testMemory({ [INBOX]: "- [ ] look at Bun\n" });
  await expect(d.tool("todo", { command: "archive Bun" })).rejects.toThrow(/Begin with a verb/);
  await d.tool("todo", { command: "remove Bun" });
  expect(d.read(INBOX)).toBe("");
});

test("a list saved as GBK is shown, and converted only on a tap", async () => {
  const d = await testMemory();
  d.write(INBOX, Buffer.concat([Buffer.from("- [ ] "), Buffer.from([0xc2, 0xf2, 0xb2, 0xcb])]));
  expect((await d.command("/today")).text).toContain("/workspace convert");
  const offer = await d.command("/todo done 1");
  expect(offer.text).toContain("- [ ] 买菜");
  await d.command(button(offer));
  expect((await d.command("/todo")).text).toContain("1. 买菜");
});

test("ticking and snoozing keep a to-do's identity, and any text can be read", () => {
  const lines = fc
    .tuple(
      fc.constantFrom("", "  ", "\t"),
      fc.constantFrom("- [ ] ", "* [] ", "3. [ ] ", "－ 【 】"),
      fc.array(
        fc.constantFrom("tea", "部署", "p1", "~5m", "due:2027-02-01", "snooze:1月9日", "😀"),
      ),
      fc.constantFrom("", "\n", "\r\n"),
    )
    .map(
      ([indent, box, words, end]) =>
        `${indent}${box}do ${words.filter((it, at) => words.indexOf(it) === at).join(" ")}${end}`,
    );
  fc.assert(
    fc.property(lines, fc.string({ unit: "binary" }), (line, noise) => {
      const id = parseTodos(line, MONDAY)[0]?.id;
      expect(parseTodos(ticked(line, true), MONDAY)).toMatchObject([{ id, done: true }]);
      const snoozed = "2027-03-01";
      expect(parseTodos(snoozedUntil(line, snoozed), MONDAY)).toMatchObject([{ id, snoozed }]);
      expect(parseTodos(`- [ ] x due:${noise}`, MONDAY).length).toBeGreaterThan(0);
      expect(parseDay(noise, MONDAY) ?? MONDAY).toMatch(/^\d{4}-\d\d-\d\d$/);
    }),
  );
});

test("/todo edits one line, and a number still means what was shown", async () => {
  const d = await testMemory();
  const text =
    "\ufeff# Inbox\r\n\r\nprose\r\n* [ ] domain  \r\n  1. [ ] 修复告警\r\n- [X] rent\r\n";
  d.write(INBOX, text);
  const list = await d.command("/todo");
  expect(list.text).toBe("**Inbox**\n\n1. domain\n2. ↳ 修复告警");
  const moved = text.replace("prose", "- [ ] newcomer");
  d.write(INBOX, moved);
  const done = await d.command("/todo done 1");
  expect(d.read(INBOX)).toBe(moved.replace("[ ] domain", "[x] domain"));
  expect(d.subjects()[0]).toBe("Complete: domain");
  await d.command(button(done));
  await d.command("/todo 推迟 告警 3天后");
  await d.command("/todo buy *milk* tomorrow");
  expect(d.read(INBOX)).toBe(
    `${moved.replace("告警", `告警 snooze:${day(3)}`)}- [ ] buy *milk* due:${day(1)}\r\n`,
  );
  expect((await d.command("/todo")).text).toMatch(
    /3\. buy \\\*milk\\\* · due tomorrow, .*\n\n1 more/,
  );
});

test("/todo names what is wrong, and changes nothing", async () => {
  const d = await testMemory({ [INBOX]: "- [ ] call Ann\n- [ ] call Bo\n" });
  const list = await d.command("/todo");
  for (const [line, reason] of Object.entries({
    "done 1 9": /no number 9/,
    "done call": /2 to-dos/,
    done: /which/,
    "snooze 1 03/04": /no single day/,
    "snooze 1 2020-01-01": /not in the future/,
    add: /what to add/,
  })) {
    await expect(d.command(`/todo ${line}`)).rejects.toThrow(reason);
  }
  expect(d.read(INBOX)).toBe("- [ ] call Ann\n- [ ] call Bo\n");
  d.write(INBOX, "- [ ] call Bo\n");
  await expect(d.command(button(list))).rejects.toThrow(/changed or removed/);
});

test("a slip of the hand is no to-do, and today's weekday snoozes for a week", async () => {
  const d = await testMemory({ [INBOX]: "- [ ] tea\n" });
  for (const line of ["help", "1", "edit 1", "取消 1"]) {
    expect((await d.command(`/todo ${line}`)).text).toContain("/todo done 2");
  }
  const weekday = new Date(day()).toLocaleString("en", { weekday: "long", timeZone: "UTC" });
  await expect(d.command("/todo snooze tea today")).rejects.toThrow(/not in the future/);
  await d.command(`/todo snooze tea ${weekday}`);
  await expect(d.command("/todo delete the logs")).rejects.toThrow(/\/todo add TEXT/);
  await d.command("/todo add delete the logs");
  expect(d.read(INBOX)).toBe(`- [ ] tea snooze:${day(7)}\n- [ ] delete the logs\n`);
});

test("items with no box are pointed out, but not headings or remarks", async () => {
  const d = await testMemory({ [INBOX]: "- Work\n  - [x] done\n  - a remark\n- milk\n1. 买菜\n" });
  for (const line of ["/todo", "/today"]) {
    expect((await d.command(line)).text).toContain("`todo/inbox.md:4` and 1 more");
  }
});
