// `systemctl` is a stand-in here, which starts what the unit says with nothing but its environment.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchdAgent } from "../../../cli/self/units.ts";
import { createWorld } from "../../support/world.ts";

const SYSTEMCTL = `#!${process.execPath}
const fs = require("fs"), [, verb] = process.argv.slice(2), folder = process.env.HOME + "/.config/systemd/user/";
if (process.env.NO_BUS) { console.error("Failed to connect to bus"); process.exit(1); }
if (process.env.MASKED && verb === "enable") process.exit(1);
if (verb === "enable" || verb === "start") {
  const unit = fs.readFileSync(folder + fs.readdirSync(folder)[0], "utf8").replaceAll("%%", "%");
  const words = (key) => unit.split("\\n").filter((it) => it.startsWith(key)).join().match(/"(\\\\.|[^"])*"/g).map((it) => JSON.parse(it));
  const env = Object.fromEntries(words("Environment=").map((it) => it.split(/=(.*)/, 2)));
  const [file, ...args] = words("ExecStart=");
  require("child_process").spawn(file, args, { env: { ...env, HOME: process.env.HOME }, detached: true, stdio: "ignore" }).unref();
}`;

test.runIf(process.platform === "linux")(
  "a running Spotter is handed to a service, which finds the agent",
  async () => {
    const w = await createWorld({ start: false });
    onTestFinished(async () => {
      await w.cli(["stop"]);
      await w.close();
    });
    const tools = join(w.root, '50% "odd" tools');
    fs.mkdirSync(tools);
    fs.writeFileSync(join(tools, "systemctl"), SYSTEMCTL, { mode: 0o755 });
    fs.writeFileSync(join(tools, "loginctl"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    fs.symlinkSync(w.env.SPOTTER_CLAUDE_BIN, join(tools, "claude"));
    const { PATH, HOME, SPOTTER_HOME, SPOTTER_CLAUDE_BIN, ...rest } = w.env;
    w.env.PATH = `${tools}:${PATH}`;
    fs.mkdirSync(w.home);
    fs.writeFileSync(
      join(w.home, ".env"),
      Object.entries(rest)
        .map((it) => it.join("="))
        .join("\n"),
    );
    await w.start();
    const before = await w.pid();

    const refused = await w.cli(["service", "install"], "", { NO_BUS: "1" });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("spotter start") });
    expect(await w.pid()).toBe(before);

    const masked = await w.cli(["service", "install"], "", { MASKED: "1" });
    expect(masked).toMatchObject({ code: 1, stderr: expect.stringContaining("runs without it") });
    expect(fs.readdirSync(join(w.root, ".config/systemd/user"))).toEqual([]);
    const without = await w.pid();
    expect(without).toBeDefined();

    const { code, stdout, stderr } = await w.cli(["service", "install"]);
    expect(stderr).toContain("enable-linger");
    expect(fs.readFileSync(join(w.home, ".env"), "utf8")).toContain("SPOTTER_CLAUDE_BIN=");
    expect(code).toBe(0);
    expect(await w.pid()).not.toBe(without);
    await w.turn();
    const unit = /Wrote (.*)/.exec(stdout)[1];
    const verified = spawnSync("systemd-analyze", ["verify", "--man=no", unit], {
      encoding: "utf8",
    });
    if (!verified.error) expect([verified.status, verified.stderr]).toEqual([0, ""]);

    await w.cli(["stop"]);
    expect((await w.cli(["start"])).stdout).toContain("as a service");
    await w.cli(["service", "uninstall"]);
    expect(fs.existsSync(unit)).toBe(false);
  },
);

test("a path stays text in a launchd agent", () => {
  const path = "/Users/a&b/<x>";
  const service = { name: "spotter", command: [path], directory: path, output: path };
  const plist = launchdAgent({ ...service, environment: { PATH: path } });
  expect(plist).toContain("<key>PATH</key><string>/Users/a&#38;b/&#60;x&#62;</string>");
  expect(plist).toContain("<key>ProcessType</key><string>Interactive</string>");
  expect(plist).toContain("<key>UNDER_LAUNCHD</key>");
  expect(plist).not.toContain("<x>");
});
