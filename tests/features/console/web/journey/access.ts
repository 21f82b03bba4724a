import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  address,
  desktop,
  hasBrowser,
  newAddress,
  OUTER,
  phone,
  send,
  tokenOf,
  visitor,
  withWork,
  world,
} from "./stage.ts";

describe("access", () => {
  const status = { name: "status" };

  test("`spotter console` prints a working address, whose token is in no file", async () => {
    const { stdout } = await world.cli(["console"]);
    expect(stdout).toMatch(/^https:\/\/desk\.tail\.example\/#token=[\w-]{32}\n$/);
    const token = tokenOf(new URL(stdout));
    expect((await send("/api/ask", status, { authorization: `Bearer ${token}` })).status).toBe(200);
    const state = fs.readdirSync(join(world.home, "state"), { withFileTypes: true });
    const files = state.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
    expect(files.map((it) => fs.readFileSync(it, "latin1")).join() + world.log()).not.toContain(
      token,
    );
  });

  test("every route with data needs the token, also on loopback", async () => {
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
        expect((await send(`/api/${path}`, body, { authorization })).status, path).toBe(401);
      }
    }
  });

  test.each([
    [200, { host: "localhost:9999", origin: "http://localhost:9999" }],
    [200, { host: OUTER, origin: `https://${OUTER}` }],
    [200, { origin: `https://${OUTER}` }],
    [403, { host: "elsewhere.example" }],
    [403, { host: "localhost.elsewhere.example" }],
    [403, { host: OUTER, origin: `http://${OUTER}` }],
    [403, { origin: "http://127.0.0.1:1" }],
    [403, { origin: "null" }],
  ])("it answers %i to %j", async (expected, headers) => {
    expect((await send("/api/ask", status, headers)).status).toBe(expected);
    expect((await send("/", undefined, headers)).status).toBe(expected);
  });

  test.each([
    [400, "not JSON", "/api/say", "{"],
    [400, "empty", "/api/say", { key: "a", text: " " }],
    [400, "name", "/api/ask", { name: "console.address" }],
    [400, "no file", "/api/ask", { name: "memory.read", input: { path: "../.env" } }],
    [404, "no longer kept", "/api/file?reference=../ledger.db", undefined],
    [404, "nothing here", "/../gateway.js", undefined],
    [413, "50 MB", "/api/file", Buffer.alloc(50 * 2 ** 20 + 1)],
  ])("bad input gets %i and the words %j", async (status, words, path, body) => {
    expect(await send(path, body)).toEqual({ status, text: expect.stringContaining(words) });
  });

  test.runIf(hasBrowser)(
    "a page outlives a restart, a question can still be answered, and a sign-out catches up",
    async () => {
      await withWork();
      await desktop.show("chat");
      const leaver = await visitor();
      await world.stop();
      await desktop.getByText("Reconnecting").waitFor();
      await leaver.button("Sign out").tap();
      await leaver.getByRole("dialog").getByRole("button", { name: "Sign out" }).tap();
      await leaver.getByText("The address is still valid").waitFor();
      await world.start();
      await leaver.getByText("the address is void").waitFor();
      const authorization = `Bearer ${tokenOf(leaver.address)}`;
      expect((await send("/api/ask", status, { authorization })).status).toBe(401);
      await desktop.getByText("Connected", { exact: true }).waitFor();
      await desktop.button("Merge").click();
      await desktop.message("is merged into main").waitFor();
    },
  );

  test.runIf(hasBrowser)(
    "a void link leaves a good sign-in, and says that it is void",
    async () => {
      const [page, old] = [await visitor(), await newAddress()];
      await send("/api/leave", "", { authorization: `Bearer ${tokenOf(old)}` });
      // In the open tab, and then as a page of its own.
      for (const before of [page.url(), "about:blank"]) {
        await page.goto(before);
        await page.goto(old.href);
        await page.getByText(/That link is void.*still signed in/).waitFor();
        await page.button("Close").tap();
      }
    },
  );

  test.runIf(hasBrowser)("signing out voids that address, and a reset voids all", async () => {
    const [second, third] = [await newAddress(), await newAddress()];
    await phone.button("Sign out").tap();
    await phone.getByRole("dialog", { name: "Sign out?" }).waitFor();
    expect((await send("/api/ask", status)).status).toBe(200);
    await phone.getByRole("dialog").getByRole("button", { name: "Sign out" }).tap();
    await desktop.getByLabel("Address with token").fill(second.href);
    await desktop.keyboard.press("Enter");
    await desktop.getByText("Connected", { exact: true }).waitFor();
    expect((await send("/api/ask", status)).status).toBe(401);
    await world.request("console.address", { reset: true });
    await desktop.getByLabel("Address with token").waitFor();
    expect(await desktop.locator(".message").count()).toBe(0);
    const authorization = `Bearer ${tokenOf(third)}`;
    expect((await send("/api/ask", status, { authorization })).status).toBe(401);
    expect(world.log()).not.toContain('"level":"error"');
  });
});
