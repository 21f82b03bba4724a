// What a subcommand is handed. Data goes to stdout, and everything else to stderr.
import { text } from "node:stream/consumers";
import { type CallOptions, callGateway } from "../adapters/host/control/client.ts";
import { loadEnvironment, locateHome } from "../adapters/host/home/index.ts";
import type { Home } from "../core/ports/home.ts";
import type { Environment } from "../core/ports/settings.ts";

/** The command was typed wrongly; the exit code is 2. */
export class UsageError extends Error {}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof STYLES;

/** A subcommand fails by throwing, and reports findings with `process.exitCode = 1`. */
export interface Context {
  home: Home;
  /** The process's environment over the `.env` files; not validated. */
  environment: Environment;
  /** Calls the gateway; under an agent, as that run. Rejects with GatewayDown if there is none. */
  request<Result = unknown>(
    name: string,
    input?: unknown,
    options?: Omit<CallOptions, "token">,
  ): Promise<Result>;
  /** A line on stdout, without the control characters by which text could drive a terminal. */
  print(text: string): void;
  /** The same on stderr. */
  warn(text: string): void;
  /** Prints `data` as JSON under `--json`, and `text` otherwise. */
  show(options: { json?: boolean }, data: unknown, text: string): void;
  /** Colours text, unless NO_COLOR is set or stdout is no terminal. */
  paint(style: Style, text: string): string;
  /** All of stdin; empty if that is a terminal. */
  stdin(): Promise<string>;
  /** Set by a command that loads plugins, whose timers and sockets would keep it from ending. */
  hasPlugins?: boolean;
}

/** Keeps tabs, line breaks and the styles of `paint`. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}(?:\[(?:[012]|3[1-6])m)?/gu, (found) => {
    const kept = found.length > 1 ? found.startsWith("\x1b") : /[\t\n]/.test(found);
    return kept ? found : found.slice(1);
  });
}

export function createContext(processEnv: Environment): Context {
  const home = locateHome(processEnv);
  const token = processEnv.SPOTTER_TOKEN || undefined;
  const colours = process.stdout.isTTY && !processEnv.NO_COLOR && processEnv.TERM !== "dumb";
  const print = (line: string): void => void process.stdout.write(`${printable(line)}\n`);
  return {
    home,
    environment: loadEnvironment(home, processEnv).environment,
    request: (name, input = {}, options = {}) =>
      callGateway(home.socket, name, input, { ...options, token }),
    print,
    warn: (line) => void process.stderr.write(`${printable(line)}\n`),
    show: ({ json }, data, words) => print(json ? JSON.stringify(data ?? null, null, 2) : words),
    paint: (style, words) => (colours ? `\x1b[${STYLES[style]}m${words}\x1b[0m` : words),
    stdin: async () => (process.stdin.isTTY ? "" : text(process.stdin)),
  };
}
