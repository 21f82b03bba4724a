// The only ways out of a sandbox: sockets in a folder of its own, each of which decides here, on
// the outside, where it leads.
import { closeSync, openSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { Environment } from "../../../core/ports/settings.ts";
import { LARGEST_CALL_BYTES } from "../../host/control/protocol.ts";
import { proxyFor } from "../../host/proxy/index.ts";

const LARGEST_HEAD_BYTES = 64 * 1024;

export const portOf = (url: URL): number =>
  Number(url.port) || (/^(https|wss):$/.test(url.protocol) ? 443 : 80);

export class Relays {
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly folder: number;

  constructor(folder: string) {
    this.folder = openSync(folder, "r");
  }

  /** To the gateway. Whatever token a call carries, or none, it is made with this one. */
  toGateway(name: string, path: string, token: string): void {
    this.listen(name, async (inside) => {
      const [line] = await readUntil(inside, "\n", LARGEST_CALL_BYTES);
      const { name, input } = JSON.parse(line.toString());
      const gateway = this.track(connect(path));
      gateway.write(`${JSON.stringify({ name, input, token })}\n`);
      gateway.on("error", () => inside.destroy()).pipe(inside);
      inside.on("close", () => gateway.destroy()).resume();
    });
  }

  /** To one server of this machine. */
  toServer(name: string, url: URL): void {
    this.listen(name, async (inside) => this.join(inside, await dial(url)));
  }

  /** An HTTP proxy for these servers alone, through the user's own proxy if they have one. */
  toProxy(name: string, allowed: URL[], environment: Environment): void {
    this.listen(name, async (inside) => {
      const [head, rest] = await readUntil(inside, "\r\n\r\n", LARGEST_HEAD_BYTES);
      const [method, target = ""] = head.toString("latin1").split(" ");
      const asked = new URL(method === "CONNECT" ? `https://${target}` : target);
      const url = allowed.find(
        (it) => it.hostname === asked.hostname && portOf(it) === portOf(asked),
      );
      if (!url) {
        inside
          .resume()
          .end("HTTP/1.1 403 This sandbox has no network\r\nConnection: close\r\n\r\n");
        return;
      }
      const outside = await dial(url, proxyFor(url.href, undefined, environment));
      if (method === "CONNECT") inside.write("HTTP/1.1 200 Connected\r\n\r\n");
      else outside.write(head);
      outside.write(rest);
      this.join(inside, outside);
    });
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
    closeSync(this.folder);
  }

  private listen(name: string, serve: (inside: Socket) => Promise<void>): void {
    const server = createServer((inside) => {
      serve(this.track(inside)).catch(() => inside.destroy()); // The caller sees its call fail.
    });
    server.on("error", () => {}); // Likewise: nothing answers at this relay.
    // A socket's path may have 107 bytes, which the folder's own could exceed.
    this.servers.push(server.listen(`/proc/self/fd/${this.folder}/${name}`));
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket
      .on("error", () => socket.destroy())
      .on("close", () => this.sockets.delete(socket));
  }

  private join(inside: Socket, outside: Socket): void {
    this.track(outside).on("error", () => inside.destroy());
    if (inside.destroyed) outside.destroy();
    inside.on("close", () => outside.destroy());
    inside.pipe(outside).pipe(inside);
  }
}

/** Gives what came up to the end of `ending`, and what came with it, and pauses the socket. */
function readUntil(socket: Socket, ending: string, most: number): Promise<[Buffer, Buffer]> {
  return new Promise((resolve, reject) => {
    let read = Buffer.alloc(0);
    socket.on("data", function take(data: Buffer) {
      read = Buffer.concat([read, data]);
      const at = read.indexOf(ending);
      if (at < 0 && read.length <= most) return;
      socket.off("data", take).pause();
      if (at < 0) reject(new Error("The request is too long."));
      else resolve([read.subarray(0, at + ending.length), read.subarray(at + ending.length)]);
    });
  });
}

function dial(url: URL, proxy?: string): Promise<Socket> {
  return new Promise((resolve, reject) => {
    if (!proxy) {
      const host = url.hostname.replace(/^\[|\]$/g, "");
      const socket = connect({ host, port: portOf(url), noDelay: true }, () => resolve(socket));
      socket.once("error", reject);
      return;
    }
    const { origin, protocol, username, password } = new URL(proxy);
    const path = `${url.hostname}:${portOf(url)}`;
    const secret = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
    const headers = {
      host: path,
      ...(username ? { "proxy-authorization": `Basic ${secret}` } : {}),
    };
    const request = protocol === "https:" ? secureRequest : plainRequest;
    request(origin, { method: "CONNECT", path, headers, agent: false })
      .on("connect", ({ statusCode }, socket) => {
        if (statusCode === 200) return resolve(socket);
        socket.destroy();
        reject(new Error(`The proxy answered ${statusCode}.`));
      })
      .on("error", reject)
      .end();
  });
}
