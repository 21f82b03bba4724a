import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { describe, expect, onTestFinished, test } from "vitest";
import { openBrowser } from "../../../../adapters/host/browser/index.ts";
import { reasonIn } from "../../../../core/ports/reason.ts";
import { installed } from "../../../support/programs.ts";

const env = { PATH: process.env.PATH ?? "", HOME: tmpdir() };
const { signal } = new AbortController();

async function serve(answer: RequestListener) {
  const server = createServer(answer);
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: new URL(`http://${host}/`), seen };
}

test("a browser that is not there is named, in the reader's language", async () => {
  const visit = { url: new URL("http://localhost:1"), size: "phone" as const };
  const error = await openBrowser("/no/chrome", env)(visit, signal).catch((it) => it);
  expect(reasonIn(error, "zh")).toContain("在 /no/chrome 没有找到浏览器");
});

test("a program that is no browser is said not to start", async () => {
  const visit = { url: new URL("http://localhost:1"), size: "phone" as const };
  await expect(openBrowser("false", env)(visit, signal)).rejects.toThrow(
    "did not start: It ended with 1.",
  );
});

describe.runIf(installed("chromium"))("in Chromium", () => {
  test("a page is pictured with its errors, and reaches nothing that was not named", async () => {
    const other = await serve((_, response) => response.end());
    const udp = createSocket("udp4", () => other.seen.connections++);
    await once(udp.bind(0, "127.0.0.1"), "listening");
    onTestFinished(() => void udp.close());
    const site = await serve(({ url }, response) => {
      if (url === "/hop") return void response.writeHead(302, { location: other.url.href }).end();
      if (url === "/worker.js") {
        response.setHeader("content-type", "text/javascript");
        return void response.end(`fetch("${other.url}").catch(() => {}); console.error("tired")`);
      }
      response.setHeader("content-type", "text/html").end(`<h1>Shop</h1><img src="/hop">
        <iframe src="${other.url}"></iframe><iframe src="/hop"></iframe>
        <link rel="preconnect" href="${other.url}"><link rel="prefetch" href="${other.url}"><script>
        alert("Welcome"); open("${other.url}"); navigator.sendBeacon("${other.url}");
        fetch("${other.url}"); new WebSocket("ws://${other.host}");
        new Worker("/worker.js"); navigator.serviceWorker.register("/worker.js");
        const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${udp.address().port}" }] });
        peer.createDataChannel("talk"); peer.setLocalDescription();
        onload = () => location.assign("${other.url}");
        console.error("no %s", "price", { id: 7 }); cart.add();</script>`);
    });
    const visit = { url: site.url, size: "desktop" as const, reaches: [site.host] };
    const { picture, errors, blocked } = await openBrowser(undefined, env)(visit, signal);
    expect(Buffer.from(picture).readUInt32BE(16)).toBe(1280);
    expect(errors).toEqual(
      expect.arrayContaining([
        "no price {id: 7}",
        "ReferenceError: cart is not defined",
        "tired (/worker.js)",
      ]),
    );
    expect(blocked).toEqual([other.host]);
    expect(other.seen.connections).toBe(0);
  });

  test("a redirect out of what may be opened is refused", async () => {
    const other = await serve((_, response) => response.end());
    const site = await serve((_, response) =>
      response.writeHead(302, { location: other.url.href }).end(),
    );
    const visit = { url: site.url, size: "phone" as const, reaches: [site.host] };
    await expect(openBrowser(undefined, env)(visit, signal)).rejects.toThrow(
      `leads to ${other.host}`,
    );
  });

  test("a page whose fonts never come is pictured without them", async () => {
    const fonts = await serve(() => {});
    const { url } = await serve((_, response) =>
      response
        .setHeader("content-type", "text/html")
        .end(`<link rel="stylesheet" href="${fonts.url}a.css"><h1>Shop</h1>`),
    );
    const { picture, blocked } = await openBrowser(undefined, env)({ url, size: "phone" }, signal);
    expect(blocked).toEqual([`${fonts.url}a.css`]);
    expect(Buffer.from(picture).readUInt32BE(16)).toBe(780);
  });

  test("a page that never answers is given up", async () => {
    const { url } = await serve(() => {});
    await expect(openBrowser(undefined, env, 500)({ url, size: "phone" }, signal)).rejects.toThrow(
      "no picture within",
    );
  });
});
