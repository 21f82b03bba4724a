import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { binOf, CODEX, GEMINI, write } from "../../../support/foreign-desk.ts";
import { startForeignModel } from "../../../support/foreign-model.ts";
import { blockIn } from "../../../support/manual.ts";
import { installed } from "../../../support/programs.ts";
import { startSshd } from "../../../support/ssh-server.ts";
import {
  call,
  createWorld,
  faults,
  MEMBER,
  OWNER,
  say,
  sayResult,
  script,
  startModel,
  type World,
  word,
} from "../../../support/world.ts";

const KEY = "a-key-of-the-provider";
const FACT = "The boat is named Heron.";
let world: World;
let foreign: Awaited<ReturnType<typeof startForeignModel>>;
let provider: Awaited<ReturnType<typeof startModel>>;
let profiles: Record<string, object>;
const documented = (words: string, ...change: [RegExp, string]) =>
  JSON.parse(blockIn("agents.md", words).replace(...change)).profiles;

beforeAll(async () => {
  [foreign, provider] = await Promise.all([startForeignModel(), startModel()]);
  const env = { ANTHROPIC_API_KEY: undefined, SPOTTER_PERMISSIONS: "edits", PROVIDER_KEY: KEY };
  world = await createWorld({ start: false, env });
  Object.assign(world.env, world.model.subscriptionEnv);
  profiles = {
    ...documented("11434", /http[^"]*/g, provider.url),
    claude: { agent: "claude", fallback: "codex" },
    codex: { agent: "codex", ...CODEX.install(world.root, foreign.url) },
    gemini: { agent: "acp", ...GEMINI.install(world.root, foreign.url) },
    echo: {
      agent: "command",
      command: `tee ${world.root}/heard | grep -om1 'say:[a-z]*' | tr a-z A-Z`,
    },
    teller: { agent: "command", command: "spotter notify --text told-by-command; echo sent" },
    tutor: { agent: "command", command: "pwd; grep -o 'Teach.*'", workspace: "~/tutor" },
    absent: { agent: "acp", command: "no-such-agent --acp" },
  };
  write(join(world.root, "tutor/CLAUDE.md"), "Teach Latin.");
  world.setRules({ profiles });
  await world.start();
  world.write("memory/long/MEMORY.md", `- ${FACT}\n`);
  world.write(
    "skills/tidy/SKILL.md",
    "---\nname: tidy\ndescription: Tidies up.\n---\nSweep the deck.",
  );
});

afterAll(() => Promise.all([world.close(), foreign.close(), provider.close()]));

const use = (name: string) => world.command(`/agent ${name}`, `${name} answers`);
async function useNew(name: string, profile: object) {
  world.setRules({ profiles: { ...profiles, [name]: profile } });
  await world.until("the profile", async () =>
    (await world.command("/agent", "answers here")).text.includes(name),
  );
  await use(name);
}
async function ask(text: string, ...steps) {
  const answer = word();
  world.chat.say(OWNER, `${text} ${script(...steps, say(answer))}`);
  const message = await world.sees(answer);
  await world.idle();
  return message;
}

test("a tap switches to Codex, which knows the talk so far, the memory and the skills; and back", async () => {
  await use("claude");
  await world.turn("the word is walrus");
  await world.command("/model opus");
  await world.command("/agent", "claude answers here");
  (await world.button("codex", "answers here"))();
  await world.sees("codex answers from now on");
  await ask("/tidy and the heron", CODEX.tool("notify", { text: "told by codex" }));
  await world.sees("told by codex");
  for (const known of ["the word is walrus", FACT, "Sweep the deck.", "gpt-5.5"]) {
    expect(foreign.last().text).toContain(known);
  }
  // Claude's session goes on, and hears what was said meanwhile.
  await use("claude");
  const { request } = await world.turn("back again");
  expect(request.history).toMatch(/walrus.*and the heron/s);
});

test("Codex's approval survives a restart, and its command runs once", async () => {
  await use("codex");
  await ask("the word is narwhal");
  const effect = CODEX.outside("echo ran >> effects");
  world.chat.say(OWNER, script(effect, effect, say("appended")));
  const allow = await world.button("Allow", "echo ran >> effects");
  await world.restart();
  expect(existsSync(world.file("effects"))).toBe(false);
  allow();
  await world.until("the command", () => world.read("effects"));
  await world.command("/stop");
  await world.idle();
  expect(world.read("effects")).toBe("ran\n");
  expect(foreign.last().text).toContain("the word is narwhal");
});

test("an ACP agent has the memory, the skills and Spotter's tools", async () => {
  await use("echo");
  await world.command("say:earlier", "SAY:EARLIER");
  await use("gemini");
  await ask("hello", GEMINI.tool("notify", { text: "told by gemini" }));
  await world.sees("told by gemini");
  expect(foreign.last().url).toContain("gemini");
  for (const known of ["say:earlier", FACT, "Tidies up."])
    expect(foreign.last().text).toContain(known);
});

test.runIf(installed("openssh-server"))(
  "on a host with room for one, an ACP agent has Spotter's tools, and files go both ways",
  async () => {
    const sshd = await startSshd();
    onTestFinished(sshd.close);
    await useNew("afar", {
      agent: "acp",
      ...GEMINI.install(sshd.home, foreign.url),
      place: { ...sshd.place([{ host: "one", limit: 1 }]), directory: "~" },
    });
    const content = word();
    write(join(sshd.home, "周报.md"), content);
    world.chat.sendFile(OWNER, Buffer.from("figures"), "报表.csv");
    await ask("over there", GEMINI.tool("send_file", { path: "~/周报.md" }));
    expect((await world.sees(content)).file?.name).toBe("周报.md");
    const [copy = ""] = /\/\S+报表\.csv/.exec(foreign.last().text) ?? [];
    expect([copy.startsWith(sshd.home), readFileSync(copy, "utf8")]).toEqual([true, "figures"]);
  },
);

test("a command remembers the conversation, has Spotter's tools, and may have its own workspace", async () => {
  await use("echo");
  await world.command("say:first", "SAY:FIRST");
  await world.command("say:second", "SAY:SECOND");
  expect(world.read("../../heard")).toMatch(/named Heron.*say:second.*Agent: SAY:FIRST/s);
  await use("teller");
  await world.command("tell me", "told-by-command");
  await use("tutor");
  await world.command("salve", new RegExp(`${world.root}/tutor\\s+Teach Latin`));
});

test("a name that is unknown or not ready changes nothing, and a member cannot switch", async () => {
  await use("tutor");
  await world.command("/agent **nope**", "There is no agent or profile **nope**");
  await world.command("/agent absent", /Not switched to absent\. no-such-agent was not found/);
  await world.command("/language zh");
  await world.command("/agent absent", "没有找到 no-such-agent");
  await world.command("/language en");
  await world.command("/agent echo", /owner/i, { user: MEMBER });
  await world.command("/agent", "tutor answers here");
});

test("`spotter agents` says what is ready, and shows no key", async () => {
  const { stdout, code } = await world.cli(["agents"]);
  expect(stdout).toMatch(/^\* claude +ready +\(fallback: codex\) Claude Code \d/m);
  expect(stdout).toMatch(/^ {2}absent +not ready .*no-such-agent was not found/m);
  expect(stdout).not.toContain(KEY);
  expect(code).toBe(0);
});

test.each([
  ["ollama", "qwen3-coder"],
  ["llama", "local"],
  ["hosted", "their-model"],
])("the manual's %s profile talks to its own server only", async (name, model) => {
  const before = world.model.requests.length;
  await use(name);
  await ask("hello");
  expect(provider.requests.at(-1)?.model).toBe(model);
  expect(world.model.requests).toHaveLength(before);
});

test.runIf(installed("chromium"))(
  "the manual's browser profile opens a page, after an approval",
  async () => {
    const heading = word();
    const site = createServer((_, response) => response.end(`<h1>${heading}</h1>`));
    await once(site.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void site.close().closeAllConnections());
    const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
    const { browser } = documented("playwright", /playwright-mcp/, binOf("playwright-mcp"));
    // The page is the proxy too, so that nothing else of Chromium's leaves this machine.
    browser.mcpServers.playwright.args.push("--no-sandbox", `--proxy-server=${url}`);
    await useNew("browser", browser);
    const steps = [
      call("mcp__playwright__browser_navigate", { url }),
      call("mcp__playwright__browser_snapshot"),
    ];
    world.chat.say(OWNER, script(steps, sayResult()));
    (await world.button("Allow", url))();
    (await world.button("Allow", "browser_snapshot"))();
    await world.answered(heading);
  },
);

test("when Claude's quota is spent Codex answers, with its own model, and says so", async () => {
  await use("claude");
  await world.command("/model opus");
  world.model.fail(faults.usageLimit());
  onTestFinished(async () => void (await world.command("/retry")));
  const sent = world.watch();
  await ask("still there?");
  const told = sent().map(({ text }) => text);
  expect(told.join("\n")).toMatch(/claude.*codex/s);
  expect(foreign.last().text).toMatch(/^gpt-5\.5\n/);

  const tried = world.model.requests.length;
  await ask("and again");
  expect(world.model.requests).toHaveLength(tried);
});
