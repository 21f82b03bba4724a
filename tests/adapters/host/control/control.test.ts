import { once } from "node:events";
import { linkSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { callGateway, GatewayDown } from "../../../../adapters/host/control/client.ts";
import { serveControl } from "../../../../adapters/host/control/server.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

async function serve(handle) {
  const { socket } = scratchHome().home;
  writeFileSync(socket, "left by a crash");
  const server = await serveControl(socket, handle);
  onTestFinished(server.close);
  return { socket, server };
}

test("a call streams values, then gives its result or its error's words", async () => {
  const { socket } = await serve(async ({ name, input, token, emit }) => {
    if (name === "fail") throw new Error("No such run.");
    emit(1);
    return { input, token };
  });
  expect(statSync(socket).mode & 0o777).toBe(0o600);
  const [seen, input] = [[], "汉\n".repeat(100_000)];
  const onEmit = (value) => seen.push(value);
  expect(await callGateway(socket, "echo", input, { token: "t", onEmit })).toEqual({
    input,
    token: "t",
  });
  expect(seen).toEqual([1]);
  await expect(callGateway(socket, "fail")).rejects.toThrow("No such run.");
});

test("each side notices when the other has gone", async () => {
  const signals = [];
  const { socket, server } = await serve(({ signal }) => new Promise(() => signals.push(signal)));
  const hangUp = new AbortController();
  const left = callGateway(socket, "wait", {}, { signal: hangUp.signal }).catch(() => "left");
  await expect.poll(() => signals.length).toBe(1);
  hangUp.abort();
  expect(await left).toBe("left");
  await expect.poll(() => signals[0].aborted).toBe(true);

  const cut = callGateway(socket, "wait").catch((error) => error);
  await expect.poll(() => signals.length).toBe(2);
  await server.close();
  expect(await cut).toEqual(new GatewayDown(true));
  await expect(callGateway(socket, "status")).rejects.toThrow("spotter start");
});

test("a malformed or oversized call is refused, and the next one works", async () => {
  const { socket } = await serve(async () => "fine");
  const [reply] = await once(connect(socket).end("status please\n"), "data");
  expect(String(reply)).toContain("one line of JSON");
  await expect(callGateway(socket, "big", "x".repeat(9e6))).rejects.toThrow("over 8 MB");
  const flood = connect(socket).on("error", () => {});
  flood.write("x".repeat(9e6));
  await new Promise((done) => flood.on("close", done).resume());
  expect(await callGateway(socket, "status")).toBe("fine");
});

test("linked packages are still found after a stale socket was replaced, and after a call", async () => {
  const { socket } = await serve(async () => "pong");
  const folder = realpathSync(scratchHome().folder);
  const { resolve } = createRequire(import.meta.url);
  const [file, stale] = [join(folder, "real.js"), join(folder, "stale.sock")];
  writeFileSync(file, "");
  for (const name of ["one.js", "two.js"]) symlinkSync(file, join(folder, name));
  linkSync(socket, stale);
  resolve(file);

  onTestFinished((await serveControl(stale, async () => {})).close);
  expect(resolve(join(folder, "one.js"))).toBe(file);
  // Root does not look at who owns the socket.
  const user = vi.spyOn(process, "getuid").mockReturnValue(process.getuid() + 1);
  onTestFinished(() => user.mockRestore());
  await callGateway(socket, "ping").catch(() => {});
  expect(resolve(join(folder, "two.js"))).toBe(file);
});
