import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { say, script } from "../../../../support/world.ts";
import type { Page } from "../browser.ts";
import { hasBrowser, newAddress, OUTER, poll, send, test, tokenOf } from "./stage.ts";

const status = { name: "status" };
const admits = async (address: URL) => (await send(address, "/api/token")).status === 200;

describe("access", () => {
  test("`spotter console` prints a working address, whose token is in no file", async ({
    world,
  }) => {
    const { stdout } = await world.cli(["console"]);
    expect(stdout).toMatch(/^https:\/\/desk\.tail\.example\/#token=[\w-]{32}\n$/);
    const address = new URL(new URL(stdout).hash, await world.url());
    expect((await send(address, "/api/ask", status)).status).toBe(200);
    const state = fs.readdirSync(join(world.home, "state"), { withFileTypes: true });
    const files = state.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
    expect(files.map((it) => fs.readFileSync(it, "latin1")).join() + world.log()).not.toContain(
      tokenOf(address),
    );
  });

  test("every route with data needs the token, also on loopback", async ({ world }) => {
    const address = await newAddress(world);
    const routes = {
      stream: undefined,
      token: undefined,
      "file?reference=a": undefined,
      say: {},
      tap: {},
      ask: status,
      file: "x",
      leave: "",
    };
    for (const authorization of ["", "Bearer ", "Bearer wrong", tokenOf(address)]) {
      for (const [path, body] of Object.entries(routes)) {
        const answer = await send(address, `/api/${path}`, body, { authorization });
        expect(answer.status, path).toBe(401);
      }
    }
  });

  test("only its own names and its own page are served", async ({ world }) => {
    const address = await newAddress(world);
    for (const [expected, headers] of [
      [200, { host: "localhost:9999", origin: "http://localhost:9999" }],
      [200, { host: OUTER, origin: `https://${OUTER}` }],
      [200, { origin: `https://${OUTER}` }],
      [403, { host: "elsewhere.example" }],
      [403, { host: "localhost.elsewhere.example" }],
      [403, { host: OUTER, origin: `http://${OUTER}` }],
      [403, { origin: "http://127.0.0.1:1" }],
      [403, { origin: "null" }],
    ]) {
      for (const path of ["/", "/api/token"]) {
        const answer = await send(address, path, undefined, headers);
        expect(answer.status, JSON.stringify(headers)).toBe(expected);
      }
    }
  });

  test("bad input is refused with its cause", async ({ world }) => {
    const address = await newAddress(world);
    for (const [status, words, path, body] of [
      [400, "not JSON", "/api/say", "{"],
      [400, "empty", "/api/say", { key: "a", text: " " }],
      [400, "name", "/api/ask", { name: "console.address" }],
      [400, "no file", "/api/ask", { name: "memory.read", input: { path: "../.env" } }],
      [404, "no longer kept", "/api/file?reference=../ledger.db", undefined],
      [404, "nothing here", "/../gateway.js", undefined],
      [413, "50 MB", "/api/file", Buffer.alloc(50 * 2 ** 20 + 1)],
    ] as const) {
      const text = expect.stringContaining(words);
      expect(await send(address, path, body)).toEqual({ status, text });
    }
  });
});

describe.runIf(hasBrowser)("signing in and out", () => {
  async function signOut(page: Page) {
    await page.press("Sign out");
    await page.press("Sign out", page.getByRole("dialog", { name: "Sign out?" }));
  }

  test("a page outlives a restart, and a question can still be answered", async ({
    world,
    desktop,
  }) => {
    const ask = [{ title: "Ship the fix?", options: ["Ship", "Wait"] }];
    await desktop.say(script(say(`Done.\n\n\`\`\`spotter\n${JSON.stringify({ ask })}\n\`\`\``)));
    await desktop.button("Ship").waitFor();
    await world.stop();
    await desktop.getByText("Reconnecting").waitFor();
    await world.start();
    await desktop.passUntil(desktop.locator("header .good"), 1500);
    await desktop.press("Ship");
    await poll(() => world.agent.heard("Ship")).toHaveLength(1);
  });

  test("a sign-out with the gateway down says so, and voids the address later", async ({
    world,
    phone,
  }) => {
    await world.stop();
    await signOut(phone);
    await phone.getByText("The address is still valid").waitFor();
    await world.start();
    expect(await admits(phone.address)).toBe(true);
    await phone.passUntil(phone.getByText("the address is void"), 1500);
    expect(await admits(phone.address)).toBe(false);
  });

  test("a void link leaves a good sign-in, and says that it is void", async ({ world, phone }) => {
    const old = await newAddress(world);
    await send(old, "/api/leave", "");
    // In the open tab, and then as a page of its own.
    for (const before of [phone.url(), `${old.origin}/icon.svg`]) {
      await phone.goto(before);
      await phone.goto(old.href);
      await phone.getByText(/That link is void.*still signed in/).waitFor();
      await phone.press("Close");
    }
  });

  test("signing out asks first and voids that address, and a reset voids all", async ({
    world,
    desktop,
  }) => {
    const [second, third] = [await newAddress(world), await newAddress(world)];
    await desktop.say("/help");
    await desktop.press("Sign out");
    await desktop.press("Cancel");
    expect(await admits(desktop.address)).toBe(true);
    await signOut(desktop);
    await desktop.getByText("the address is void").waitFor();
    expect(await admits(desktop.address)).toBe(false);
    await desktop.getByLabel("Address with token").fill(second.href);
    await desktop.keyboard.press("Enter");
    await desktop.message("/help").waitFor();
    await world.request("console.address", { reset: true });
    await desktop.passUntil(desktop.getByLabel("Address with token"), 1500);
    expect(await desktop.locator(".message").count()).toBe(0);
    expect(await admits(third)).toBe(false);
  });
});
