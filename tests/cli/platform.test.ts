import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openLedger } from "../../adapters/host/sqlite/index.ts";
import { checkMacService, fixOfUnreachable } from "../../cli/doctor/platform.ts";
import { carry } from "../../cli/self/carried.ts";
import { scratchHome } from "../support/scratch-home.ts";

function spotter(args: string[], more: Record<string, string>) {
  const env = { PATH: process.env.PATH, ...scratchHome().env, ...more };
  return spawnSync(process.execPath, ["bin/spotter.js", ...args], { env, encoding: "utf8" });
}

test("a service gets the shell's sign-in, proxies and certificates, and no secret is in its file", () => {
  const saved = {
    CLAUDE_CODE_OAUTH_TOKEN: "a",
    CLAUDE_CODE_USE_BEDROCK: "1",
    AWS_PROFILE: "work",
    OPENAI_API_KEY: "b",
    all_proxy: "socks5://me:secret@127.0.0.1:1080",
    NO_PROXY: "localhost",
  };
  const unit = { NODE_EXTRA_CA_CERTS: "/etc/ca.pem", SSH_AUTH_SOCK: "/run/user/1000/keyring/ssh" };
  expect(carry({ ...saved, ...unit, EDITOR: "vi" }, {})).toEqual({ saved, unit, passing: [] });
  const passing = { SSH_AUTH_SOCK: "/tmp/ssh-XXab/agent.41", AWS_SESSION_TOKEN: "c" };
  expect(carry({ ...passing, NO_PROXY: "x" }, { NO_PROXY: "mine" })).toEqual({
    saved: {},
    unit: {},
    passing: [...Object.keys(passing), "NO_PROXY"],
  });
});

test("on WSL the service is refused, with the way round", () => {
  const { status, stderr } = spotter(["service", "install"], { WSL_DISTRO_NAME: "Ubuntu" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("wsl.exe -d Ubuntu")]);
});

test("bad settings end with the one code after which launchd does not start a job again", () => {
  expect(spotter(["run"], { SPOTTER_PORT: "x", UNDER_LAUNCHD: "1" })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("SPOTTER_PORT"),
  });
});

test("doctor names what macOS keeps from a service", () => {
  const { home } = scratchHome();
  const guarded = { ...home, source: join(homedir(), "Documents/spotter") };
  expect(checkMacService(guarded, "darwin")[0]?.detail).toContain(guarded.source);
  expect([checkMacService(home, "darwin"), checkMacService(guarded, "linux")]).toEqual([[], []]);
  expect(fixOfUnreachable("connect EHOSTUNREACH", "darwin")).toContain("Local Network");
});

test("the ledger asks for the sync that reaches a Mac's disk", () => {
  const ledger = openLedger(scratchHome().home.ledger);
  expect(ledger.pragma("fullfsync", { simple: true })).toBe(1);
  ledger.close();
});
