import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadSdk } from "../../adapters/channels/feishu/sdk.ts";
import { loadEnvironment, locateHome, writeSettings } from "../../adapters/host/home/index.ts";
import { createContext } from "../../cli/context.ts";
import { faultsOfEdit } from "../../cli/doctor/edits.ts";
import { Connector } from "../../cli/setup/channels.ts";
import { unattended } from "../../cli/setup/dialog.ts";
import { mayOfferService } from "../../cli/setup/extras.ts";
import { wordsFor } from "../../cli/setup/wording.ts";
import { startFeishu } from "../support/feishu-server.ts";
import { scratchHome } from "../support/scratch-home.ts";
import { createWorld, OWNER } from "../support/world.ts";

async function emptyWorld() {
  const w = await createWorld({ start: false, env: { TELEGRAM_ALLOWED_USERS: undefined } });
  onTestFinished(async () => {
    await w.cli(["stop"]);
    await w.close();
  });
  return w;
}

test("setup without prompts goes from nothing to a first answer, and can be run again", async () => {
  const w = await emptyWorld();
  const envFile = join(w.home, ".env");
  const refused = await w.cli(["setup"], "", { TELEGRAM_BOT_TOKEN: "1:wrong" });
  expect([refused.code, fs.existsSync(envFile), await w.pid()]).toEqual([1, false, undefined]);

  const first = await w.cli(["setup", "--yes"]);
  const [code] = /\w{4}-\w{4}$/m.exec(first.stdout) ?? [""];
  expect([first.code, first.stdout.includes(w.env.TELEGRAM_BOT_TOKEN ?? "")]).toEqual([0, false]);
  expect(fs.readFileSync(envFile, "utf8")).toContain(w.env.TELEGRAM_BOT_TOKEN);
  expect((await w.cli(["status"])).stdout).toContain(code);

  const pid = await w.pid();
  const second = w.cli(["setup", "--yes", "--wait", "60"]);
  w.chat.say(OWNER, code);
  await w.sees(join(w.home, "workspace"));
  (await w.button("It works"))();
  await w.turn();
  expect(await second).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Buttons work[\s\S]*All set/),
  });
  expect(await w.pid()).toBe(pid);
});

test("whoever scans the QR code is saved as the new Feishu app's owner", async () => {
  const { home, env } = scratchHome();
  const feishu = await startFeishu();
  onTestFinished(() => feishu.close());
  const { FEISHU_APP_ID, FEISHU_APP_SECRET, FEISHU_DOMAIN } = feishu.env([]);
  writeSettings(home, { FEISHU_DOMAIN, FEISHU_ALLOWED_USERS: "ou_of_an_old_app" });
  // Registration speaks only HTTPS to fixed hosts, so its requests are answered in the process.
  const { defaults } = loadSdk().defaultHttpInstance;
  const { adapter } = defaults;
  const replies = [
    { verification_uri_complete: "https://feishu.test/qr", device_code: "d", interval: 0.001 },
    { client_id: FEISHU_APP_ID, client_secret: FEISHU_APP_SECRET, user_info: { open_id: "ou_me" } },
  ];
  defaults.adapter = async (config) => {
    if (replies.length === 1) defaults.adapter = adapter;
    return { data: replies.shift(), status: 200, headers: {}, config };
  };
  const print = vi.fn();
  const context = { ...createContext(env), print };
  await new Connector(context, unattended(context, 60), wordsFor({})).run({ feishu: true });
  expect(print.mock.calls.join("\n")).toMatch(/█[\s\S]*feishu.test\/qr[\s\S]*✓ Feishu credentials/);
  expect(loadEnvironment(home, {}).fromFiles).toMatchObject({
    FEISHU_APP_SECRET,
    FEISHU_ALLOWED_USERS: "ou_me",
  });
});

test("with no app and no sign-in, a first start runs and says what to type", async () => {
  const w = await emptyWorld();
  const { code, stdout } = await w.cli(["begin"], "", {
    TELEGRAM_BOT_TOKEN: "",
    ANTHROPIC_API_KEY: "",
  });
  expect(stdout).toMatch(/is running[\s\S]*auth login[\s\S]*spotter.js chat/);
  expect(code).toBe(0);
});

test("a start that keeps failing says why, and does not wait for its limit", async () => {
  const w = await emptyWorld();
  fs.mkdirSync(join(w.home, "state"), { recursive: true });
  fs.writeFileSync(join(w.home, "state/ledger.db"), "x".repeat(5000));
  const { code, stderr } = await w.cli(["start"]);
  expect([code, stderr.match(/not a database/g)]).toEqual([1, ["not a database"]]);
  expect(stderr).toContain("spotter doctor");
  expect(await w.cli(["start"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not answer"),
  });
});

test("an edit of .env is faulted if it would cut the owner's chat off", async () => {
  const w = await createWorld({ start: false });
  onTestFinished(() => w.close());
  const { TELEGRAM_BOT_TOKEN, TELEGRAM_ALLOWED_USERS, ...env } = w.env;
  const home = locateHome(env);
  async function faults(values) {
    const sound = { TELEGRAM_BOT_TOKEN, TELEGRAM_ALLOWED_USERS, SPOTTER_WORKSPACE: undefined };
    writeSettings(home, { ...sound, ...values });
    return (await faultsOfEdit(env, "telegram", `${OWNER}`)).join();
  }
  expect(await faults({})).toBe("");
  expect(await faults({ TELEGRAM_BOT_TOKEN: "1:revoked" })).toContain("refused the token");
  const gone = { TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_ALLOWED_USERS: undefined };
  expect(await faults(gone)).toContain("no credentials");
  expect(await faults({ TELEGRAM_ALLOWED_USERS: "7,101" })).toContain("no longer first");
  expect(await faults({ SPOTTER_WORKSPACE: `${home.envFile}/x` })).toContain("Cannot create");
  env.SPOTTER_CLAUDE_BIN = join(w.root, "nowhere");
  expect(await faults({})).toContain("nowhere");
});

test("setup offers the service only where there is a service manager", async () => {
  const { env, folder } = scratchHome();
  vi.stubEnv("PATH", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await mayOfferService(createContext(env))).toBe(false);
  for (const name of ["systemctl", "launchctl"])
    fs.writeFileSync(join(folder, name), "#!/bin/sh\n", { mode: 0o755 });
  expect(await mayOfferService(createContext(env))).toBe(true);
});

test("the trial passes, and uses neither the user's home nor their bot nor their model", async () => {
  const w = await emptyWorld();
  const { code, stdout, stderr } = await w.cli(["trial"], "", { TMPDIR: w.root });
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^TRIAL.*scripted[\s\S]*Interrupted[\s\S]*The trial passed/);
  expect([w.chat.calls, w.model.requests, fs.readdirSync(w.root)]).toEqual([[], [], []]);
});
