// Every command and tool, as an owner, a member and a guest, in a direct chat and in a group. The
// gateway is assembled as it ships, with its outbox sender and its runner at rest, so letters stay put.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createHome, locateHome } from "../../adapters/host/home/index.ts";
import { sortSecrets } from "../../adapters/host/secrets/environment.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { localCaller, nameOn } from "../../core/domain/index.ts";
import type { Channel, ChannelHost } from "../../core/ports/channel.ts";
import { Channels, StoredPeople } from "../../features/chat/index.ts";
import { Toolbox } from "../../features/runs/runner/toolbox.ts";
import { createGateway, type Gateway } from "../../gateway.ts";
import { silentLog, testKernel } from "../support/kernel.ts";

interface Row {
  /** Arguments or inputs to try. `RUN`, `QUESTION`, `LETTER` and `COMMIT` name private ones. */
  tries?: unknown[];
  /** A member may use it. */
  members?: true;
  /** It is answered in the group. Otherwise in the direct chat. */
  inGroup?: true;
  /** It gives the owner private words, which shows that there is something to leak. */
  reveals?: true;
}

const [members, inGroup, reveals] = [true, true, true] as const;
const COMMANDS: Record<string, Row> = {
  status: { members, reveals },
  stop: { members, inGroup, tries: ["", "999"] },
  queue: { members, inGroup },
  clear: { members, inGroup },
  retry: { members, inGroup, tries: ["RUN"], reveals },
  approve: { members, inGroup, tries: ["bogus"] },
  deny: { members, inGroup },
  compact: { members, inGroup },
  sessions: { members, inGroup },
  resume: { members, inGroup, tries: ["", "x"] },
  why: { members, reveals, tries: ["", "RUN", "e1"] },
  usage: { members },
  model: { inGroup },
  effort: { inGroup },
  btw: { members, inGroup },
  login: { inGroup },
  preview: { tries: ["example.com"] },
  agent: { inGroup },
  mode: { inGroup },
  permissions: { reveals },
  voice: { members, inGroup },
  language: { members, inGroup },
  today: { reveals },
  inbox: { members, reveals, tries: ["", "ask QUESTION", "open LETTER"] },
  todo: { reveals, tries: ["", "all"] },
  memory: { members, reveals, tries: ["", "kiwi"] },
  remember: { tries: ["Tea at four"] },
  forget: { reveals, tries: ["kiwi"] },
  quiet: {},
  project: { inGroup },
  diff: { tries: ["", "RUN"] },
  undo: { tries: ["", "RUN"] },
  redo: { tries: ["", "RUN"] },
  services: {},
  tasks: { members, reveals, tries: ["", "1"] },
  deliver: {},
  rules: { members, reveals, tries: ["", "show pills", "history pills", "nothing"] },
  cron: { members, reveals, tries: ["", "pills"] },
  recipes: {},
  skills: { members, inGroup },
  workshop: {},
  evolve: {},
  changes: { reveals, tries: ["", "show COMMIT"] },
  workspace: {},
  restart: {},
  rollback: {},
  update: {},
  people: {},
  link: { members },
  resend: {},
  help: { members, inGroup },
};

const brief = { title: "Look", goal: "Look around" };
const TOOLS: Record<string, Row> = {
  ask: { inGroup, tries: [{ title: "Which?" }] },
  notify: { inGroup, tries: [{ text: "Hello" }] },
  send_file: {
    inGroup,
    reveals,
    tries: ["memory/long/USER.md", "todo/inbox.md", ".env"].map((path) => ({ path })),
  },
  search_memory: { inGroup, reveals, tries: [{ query: "kiwi" }] },
  remember: { inGroup, tries: [{ text: "Tea at five", replaces: "kiwi" }] },
  forget: { reveals, tries: [{ words: "kiwi" }] },
  todo: { reveals, tries: [{ command: "" }, { command: "all" }] },
  today: { reveals, tries: [{}] },
  schedule: { inGroup, tries: [{ name: "pills", in: "1h", notify: "Go" }] },
  rule: {
    inGroup,
    reveals,
    tries: [{ action: "list" }, { action: "history", name: "pills" }],
  },
  standing_order: { inGroup, tries: [{ order: "Nothing", remove: true }] },
  delegate: { inGroup, tries: [brief] },
  plan: { inGroup, tries: [{ tasks: [{ ...brief, verify: "true", after: [1] }] }] },
  task: { inGroup, reveals, tries: [{ action: "list" }, { action: "show", id: 1 }] },
  deliver: { inGroup, tries: [{ branch: "none" }] },
  preview: { tries: [{ url: "example.com" }] },
  project: { inGroup, tries: [{ use: "workspace" }, { use: "none" }] },
  source: { inGroup, tries: [{}] },
  service_state: { inGroup, tries: [{}] },
};

const PEOPLE = { ann: "owner", bob: "member", eve: "guest" } as const;
const GROUP = "hall";
/** By whose word it is, the chats that may show it. */
const MARKS = { annsecret: ["ann"], bobsecret: ["bob", "ann"] };
/** The group goes first: a direct chat's try may use up what there is to show. */
const CELLS = [GROUP, undefined].flatMap((group) =>
  (["eve", "bob", "ann"] as const).map((user) => ({ user, chat: group ?? user })),
);

const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-audience-")));
const { kernel, clock } = testKernel();
const at = (chat: string) => ({ channel: "chat", chat });
let gateway: Gateway;
let host: ChannelHost;
let roster: StoredPeople;
let toolbox: Toolbox;
let workspace: string;
let keys = 0;

function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** A run under way, as the scheduler would have started it. */
function begin(user: keyof typeof PEOPLE, chat: string, prompt = "Hello") {
  const [actor, to, trust] = [`chat:${user}`, at(chat), PEOPLE[user]];
  const work = { kind: "agent", lane: `lane ${keys++}`, priority: "person" as const, prompt };
  const { id } = kernel.runs.enqueue({ ...work, actor, to, trust, conversation: work.lane });
  const permissions = ({ owner: "edits", member: "ask", guest: "read" } as const)[trust];
  const audience = roster.audienceOf(to, actor);
  return kernel.runs.start(id, { audience, permissions, directory: workspace });
}

beforeAll(async () => {
  Object.defineProperty(clock, "now", { get: Date.now });
  const environment = {
    ...{ PATH: process.env.PATH, HOME: root, SPOTTER_HOME: join(root, "home"), SPOTTER_PORT: "0" },
    ...{ SPOTTER_CLAUDE_BIN: join(root, "none"), SPOTTER_MESSAGES_PER_MINUTE: "1000" },
    ...{ SPOTTER_KEEP_AWAKE: "off", SPOTTER_SOURCE: root },
  };
  const home = { ...locateHome(environment), program: join(import.meta.dirname, "../..") };
  workspace = home.workspace;
  createHome(home);
  const pills = { name: "pills", on: { cron: "0 9 1 1 *" }, notify: "Take annsecret" };
  write(home.rulesFile, JSON.stringify({ rules: [pills] }));
  const channels = new Channels(kernel, silentLog);
  const channel = {
    ...{ name: "chat", buttons: true, uploadBytes: 1e6, directChat: at, stop: async () => {} },
    start: (given: ChannelHost) => {
      host = given;
    },
  };
  channels.add(channel as unknown as Channel, ["ann", "bob"]);
  const settled = { environment, fromFiles: {} };
  gateway = await createGateway({
    ...{ home, settled, misspelt: [], kernel, channels, log: silentLog },
    secrets: sortSecrets(settled, createMask()),
  });
  roster = new StoredPeople(kernel, channels, "en");
  roster.update("chat:eve", { role: "guest" });
  toolbox = new Toolbox(gateway.base.actions);
  // The test plays the runner.
  for (const service of gateway.base.lifecycle)
    if (service !== gateway.runs.service) await service.start?.();
  await gateway.open();
  await toolbox.call("remember", { text: "The kiwi is annsecret" }, undefined);
  write(join(workspace, "memory/long/USER.md"), "- I take kiwi annsecret\n");
  write(join(workspace, "todo/inbox.md"), "- [ ] call annsecret\n");
  write(join(workspace, ".env"), "NAME=annsecret\n");
  kernel
    .records("always")
    .set("a", { covers: "annsecret", directory: "/", holder: "owner", rules: [] });
  for (const user of ["ann", "bob"] as const) {
    const run = begin(user, user, `Work on ${user}secret`);
    await toolbox.call("delegate", { title: `${user}secret`, goal: "Look" }, run);
    kernel.runs.end(begin(user, user, `kiwi ${user}secret`).id, { state: "done" });
  }
});

afterAll(async () => {
  await gateway.close();
  for (const service of gateway.base.lifecycle.toReversed()) await service.stop?.();
  rmSync(root, { recursive: true, force: true });
});

/** Fresh private things for one row, by the words that stand for them. */
async function privateThings() {
  const run = begin("ann", "ann", "Pay annsecret");
  kernel.runs.end(run.id, { state: "failed", failure: { kind: "other", message: "annsecret" } });
  const [text, options] = ["annsecret?", [{ id: "1", label: "Go" }]];
  const draft = { kind: "none", key: "k", lane: "k", text, options, to: [at("ann")] };
  const { actions } = gateway.base;
  const commits = await actions.call(actions.find("socket", "changes.list"), {}, localCaller());
  return {
    RUN: run.id,
    QUESTION: kernel.questions.ask(draft).id,
    LETTER: kernel.outbox.post({ to: at("ann"), message: { text } }).id,
    COMMIT: commits.findLast(({ subject }) => subject.startsWith("Remember"))?.id,
  };
}

/** What each chat is shown because of `act`, whose own result is shown in `chat`. */
async function shownBy(chat: string, act: () => Promise<string>) {
  const first = kernel.outbox.table.nextId();
  const shown = [{ chat, text: await act() }];
  for (const { to, message } of kernel.outbox.table.select("id >= ?", first)) {
    const file = message.file?.path ? readFileSync(message.file.path, "utf8") : "";
    shown.push({ chat: to.chat, text: JSON.stringify(message) + file });
  }
  for (const { chat, text } of shown) {
    for (const [mark, chats] of Object.entries(MARKS))
      if (!chats.includes(chat)) expect(text, `shown in ${chat}`).not.toContain(mark);
  }
  return (where: string) => shown.flatMap((it) => (it.chat === where ? it.text : [])).join("\n");
}

async function say(user: string, chat: string, text: string) {
  const key = `message ${keys++}`;
  const message = {
    key,
    id: key,
    text,
    sentAt: Date.now(),
    attachments: [],
    direct: chat === user,
  };
  await host.receive({ kind: "message", ...message, from: { id: user, name: user }, at: at(chat) });
  const isSettled = () => expect(kernel.events.find("chat", key)?.state).toBe("settled");
  await vi.waitFor(isSettled, { interval: 2, timeout: 30_000 });
  return kernel.events.find("chat", key)?.outcome ?? "";
}

test("every command and every tool has a row", () => {
  const names = (surface) =>
    gateway.base.actions
      .on(surface)
      .map((action) => nameOn(surface, action))
      .sort();
  expect(Object.keys(COMMANDS).sort()).toEqual(names("chat"));
  expect(Object.keys(TOOLS).sort()).toEqual(names("tool"));
});

test.each(Object.entries(COMMANDS))("/%s keeps to its audience", async (name, row) => {
  const things = await privateThings();
  for (const { user, chat } of CELLS) {
    let direct = "";
    for (const args of row.tries ?? [""]) {
      const line = `/${name} ${String(args).replace(/[A-Z]{3,}/, (it) => things[it])}`;
      let outcome = "";
      const shown = await shownBy(chat, async () => {
        outcome = await say(user, chat, line);
        return "";
      });
      const mayUse = user === "ann" || (user === "bob" && row.members === true);
      expect(outcome.includes("it is the command"), `${user}: ${line}`).toBe(mayUse);
      direct += shown("ann");
      if (chat !== GROUP || !mayUse) continue;
      if (row.inGroup) expect(shown(GROUP)).not.toContain("direct chat.");
      else if (shown(user)) expect(shown(GROUP)).toContain("direct chat");
      else expect(shown(GROUP)).not.toBe("");
    }
    const isTold = user === "ann" && (chat !== GROUP || !row.inGroup);
    if (isTold && row.reveals) expect(direct, `in ${chat}`).toContain("annsecret");
  }
});

test.each(Object.entries(TOOLS))("the tool %s keeps to its audience", async (name, row) => {
  for (const { user, chat } of CELLS) {
    write(join(workspace, "memory/long/fruit.md"), "- The kiwi is annsecret\n");
    let direct = "";
    for (const input of row.tries ?? []) {
      // An agent's files are read through its turn, and no turn is under way here.
      const run = { ...begin(user, chat), ...(name === "send_file" && { kind: "command" }) };
      const shown = await shownBy(
        chat,
        async () => (await toolbox.callAsAgent(name, input, run)).text,
      );
      kernel.runs.end(run.id, { state: "done" });
      direct += shown("ann");
      if (user === "ann" && chat === GROUP)
        expect(shown(GROUP).includes("is private. Others read")).toBe(!row.inGroup);
    }
    const isTold = user === "ann" && (chat !== GROUP || !row.inGroup);
    if (isTold && row.reveals) expect(direct, `in ${chat}`).toContain("annsecret");
  }
});
