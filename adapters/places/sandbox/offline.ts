// A sandbox without network has a loopback of its own. A forwarder in it listens there, and passes
// each connection to a relay: a model on this machine keeps its port, and others go by proxy.
import type { Environment } from "../../../core/ports/settings.ts";
import { portOf, type Relays } from "./relays.ts";

const PROXY_PORT = 18_080;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Takes the relays' folder, the ports and the command. It outlives TERM, as its child may need to. */
const FORWARDER = `
const { connect, createServer } = require("node:net");
const [folder, ports, program, ...args] = process.argv.slice(1);
process.on("SIGTERM", () => {});
const listen = (port) => new Promise((listening) => {
  const forward = (near) => {
    const far = connect(folder + "/" + port + ".sock");
    near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
  };
  createServer({ noDelay: true }, forward).listen(port, "127.0.0.1", listening);
});
Promise.all(JSON.parse(ports).map(listen)).then(() => {
  require("node:child_process").spawn(program, args, { stdio: "inherit" })
    .on("error", (error) => { console.error(error.message); process.exit(127); })
    .on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]));
});`;

/** Opens the relays to `reaches`, and gives what goes before the command and into its environment. */
export function connectOffline(
  relays: Relays,
  relaysInside: string,
  reaches: string[],
  environment: Environment,
): { prefix: string[]; env: Environment } {
  const urls = reaches.filter((it) => URL.canParse(it)).map((it) => new URL(it));
  if (urls.length === 0) return { prefix: [], env: {} };
  const near = new Map(
    urls.filter((url) => LOOPBACK.includes(url.hostname)).map((url) => [portOf(url), url]),
  );
  let proxyPort = PROXY_PORT;
  while (near.has(proxyPort)) proxyPort += 1;
  for (const [port, url] of near) relays.toServer(`${port}.sock`, url);
  relays.toProxy(`${proxyPort}.sock`, urls, environment);

  const proxy = `http://127.0.0.1:${proxyPort}`;
  const upper = {
    HTTPS_PROXY: proxy,
    HTTP_PROXY: proxy,
    ALL_PROXY: undefined,
    NO_PROXY: "localhost,127.0.0.1",
  };
  const lower = Object.entries(upper).map(([name, value]) => [name.toLowerCase(), value]);
  const ports = JSON.stringify([...near.keys(), proxyPort]);
  return {
    prefix: [process.execPath, "-e", FORWARDER, "--", relaysInside, ports],
    env: { ...upper, ...Object.fromEntries(lower) },
  };
}
