// @discordjs/ws takes no proxy. So it is given a loopback address that passes one WebSocket on to
// Discord through the agent, and to nowhere else.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";

export interface Tunnel {
  url: string;
  close(): void;
}

export async function openTunnel(target: string, agent: http.Agent): Promise<Tunnel> {
  const url = new URL(target.replace(/^ws/, "http"));
  const transport = url.protocol === "https:" ? https : http;
  const server = http.createServer().listen(0, "127.0.0.1");
  server.once("upgrade", ({ url: path, headers }, near) => {
    server.close();
    const cut = (): void => void near.destroy();
    const onward = transport.request(url, { agent, path, headers: { ...headers, host: url.host } });
    near.on("error", cut).on("close", () => onward.destroy());
    onward.on("error", cut).on("response", cut);
    onward.on("upgrade", (reply, far, head) => {
      const lines = Object.entries(reply.headers).map(([name, value]) => `${name}: ${value}\r\n`);
      near.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
      near.write(head);
      pipeline(near, far, near, cut);
    });
    onward.end();
  });
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `ws://127.0.0.1:${port}`, close: () => void server.close() };
}
