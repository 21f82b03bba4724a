import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { write } from "../../../support/foreign-desk.ts";
import { blockIn } from "../../../support/manual.ts";
import { CHECKOUT, call, createWorld, OWNER, script, type World } from "../../../support/world.ts";

const TOKEN = "token-of-a-plugin";
const agent = (name: string, settings = "{}") =>
  `export default ({ setting }) => ({ agents: [{ name: "${name}", settings: ${settings}, open() {} }] })`;
const channel = (open: string) =>
  `export default () => ({ channels: [{ name: "odd", settings: {}, isConfigured: () => true, allowedUsers: () => [], open: ${open} }] })`;
const BROKEN: Record<string, [source: string | undefined, cause: RegExp]> = {
  "./missing.mjs": [undefined, /There is no file .*missing\.mjs/],
  "not-installed": [undefined, /not installed\. Run: npm install --prefix .* not-installed/],
  "./syntax.mjs": ["export default {{", /Unexpected token/],
  "./object.mjs": ["export default {}", /default export must be a function/],
  "./shape.mjs": ["export default () => ({ agent: [] })", /Unrecognized key: "agent"/],
  "./twin.mjs": [agent("claude"), /already an agent named "claude"/],
  "./setting.mjs": [agent("fussy", `{ MOOD: setting.flag("", true) }`), /MOOD is "blue"/],
  "./opens.mjs": [
    channel("() => { throw new Error(process.env.LEAKY_TOKEN) }"),
    /use\. \[secret\]/,
  ],
  "./hollow.mjs": [channel(`() => ({ name: "odd" })`), /lacks start, stop/],
};
let world: World;
const reports = () => world.shown().filter(({ text }) => text.startsWith("The plugin"));

beforeAll(async () => {
  world = await createWorld({
    start: false,
    env: { SPOTTER_PERMISSIONS: "edits", LEAKY_TOKEN: TOKEN, MOOD: "blue" },
  });
  const rules = JSON.parse(blockIn("extending.md", 'belowGB": 10').replace("10", "1e9"));
  world.setRules({
    ...rules,
    profiles: { env: { agent: "command", command: 'echo "token=<$LEAKY_TOKEN>"' } },
  });
  const put = (name: string, text: string) => write(join(world.home, name), text);
  put(
    "node_modules/parrot/package.json",
    `{ "type": "module", "exports": { "import": "./a.js" } }`,
  );
  put("node_modules/parrot/a.js", blockIn("extending.md", "parrot"));
  put("my plugins/disk.mjs", blockIn("extending.md", "statfsSync"));
  put("leaky.mjs", agent("leaky", `{ LEAKY_TOKEN: setting.secret("") }`));
  put(
    "fragile 插件.mjs",
    `import { existsSync, rmSync } from "node:fs";
    const fault = "${world.root}/fault";
    const look = () => { if (existsSync(fault)) { rmSync(fault); throw new Error("Lost ${TOKEN}."); } };
    export default () => { setInterval(look, 20); return {}; };`,
  );
  for (const [name, [source]] of Object.entries(BROKEN)) if (source) put(name, source);
  const good = [
    join(CHECKOUT, "examples/folder-channel.mjs"),
    "parrot",
    "~/spotter/my plugins/disk.mjs",
    "leaky.mjs",
    "fragile 插件.mjs",
  ];
  put(
    ".env",
    `SPOTTER_PLUGINS=${[...good, ...Object.keys(BROKEN)].join(", ")}\nCHAT_FOLDER=${world.root}/chat`,
  );
  await world.start();
});

afterAll(() => world.close());

test("the example channel talks to a package's agent", async () => {
  const out = join(world.root, "chat/out");
  const shows = (text: string) =>
    world.until(text, () =>
      readdirSync(out).some((it) => readFileSync(join(out, it), "utf8").includes(text)),
    );
  write(join(world.root, "chat/in/1.txt"), "/agent parrot\n");
  await shows("parrot answers from now on");
  write(join(world.root, "chat/in/2.txt"), "你好\n");
  await shows("You said: 你好");
});

test("a plugin's trigger starts a rule", async () => {
  expect((await world.sees("nearly full")).chat).toBe(OWNER);
});

test("`spotter rules check` knows a plugin's trigger", async () => {
  expect(await world.cli(["rules", "check"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Valid"),
  });
});

test("an agent's edit of a plugin's file needs an approval", async () => {
  const edit = call("Bash", { command: "touch ../leaky.mjs", dangerouslyDisableSandbox: true });
  await world.command("/agent claude", "claude answers");
  world.chat.say(OWNER, script(edit));
  (await world.button("Deny", "later executed"))();
  await world.idle();
});

test("a plugin's secret is masked, and is kept from other programs", async () => {
  await world.command("/agent env", "from now on");
  await world.command("hello", "token=<>");
  await world.command(`/agent ${TOKEN}`, "[secret]");
  expect(world.log()).not.toContain(TOKEN);
});

test("each broken plugin is reported with its cause, once", async () => {
  const { stdout, code } = await world.cli(["agents"]);
  expect(code).toBe(1);
  for (const [name, [, cause]] of Object.entries(BROKEN)) {
    expect((await world.sees(`The plugin ${name}`)).text).toMatch(cause);
    expect(stdout).toContain(`Plugin ${name} is not in use.`);
  }
  const count = reports().length;
  await world.restart();
  await world.command("/status", "The plugin ./twin.mjs is not in use");
  expect(reports()).toHaveLength(count);
});

test("a plugin that crashes the gateway is named, and the second time it alone is left out", async () => {
  write(join(world.root, "fault"), "");
  await world.sees("fragile 插件.mjs crashed Spotter, which has started again. Lost [secret].");
  write(join(world.root, "fault"), "");
  await world.sees(/fragile 插件\.mjs is not in use\. It crashed Spotter twice.*Lost \[secret\]/);
  await world.command("/agent parrot", "from now on");
  await world.command("still here", "You said: still here");
});

test("without a gateway, `spotter agents` reads the profiles itself", async () => {
  await world.stop();
  onTestFinished(() => world.start());
  const { stdout } = await world.cli(["agents", "--json"], "", { SPOTTER_CODEX_BIN: "/no/codex" });
  const listed = JSON.parse(stdout).agents.map(({ name, ready }) => [name, ready]);
  expect(Object.fromEntries(listed)).toEqual({ claude: true, codex: false, env: true });
});
