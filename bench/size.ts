// The bytes of the package's files, and of the packages that npm installs for it on this machine,
// with any build products of SQLite. The home's releases and the tools for self-change come on top.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../tests/support/world.ts";
import { type Row, round } from "./figures.ts";

const AGENT = "node_modules/@anthropic-ai/claude-code";
const MOST = 110e6;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const megabytes = (bytes: number): string => `${round(bytes / 1e6)} MB`;

/** Without the packages inside it, which the lock file lists. A file with two names counts once. */
function bytesOf(folder: string, seen: Set<number>): number {
  return sum(
    readdirSync(folder, { withFileTypes: true }).map((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === "node_modules" ? 0 : bytesOf(path, seen);
      const { ino, size } = lstatSync(path);
      if (seen.has(ino)) return 0;
      seen.add(ino);
      return size;
    }),
  );
}

function packedBytes(): number {
  const args = ["pack", "--dry-run", "--json", "--foreground-scripts=false"];
  return JSON.parse(execFileSync("npm", args, { cwd: CHECKOUT, encoding: "utf8" }))[0].unpackedSize;
}

export async function measure(): Promise<Row[]> {
  const lock = JSON.parse(readFileSync(join(CHECKOUT, "package-lock.json"), "utf8"));
  const seen = new Set<number>();
  const installed = Object.entries<{ dev?: boolean }>(lock.packages)
    .filter(([path, { dev }]) => path && !dev && existsSync(join(CHECKOUT, path)))
    .map(([path]) => ({ path, bytes: bytesOf(join(CHECKOUT, path), seen) }));
  const packages = installed.filter(({ path }) => !path.startsWith(AGENT));
  const total = packedBytes() + sum(packages.map(({ bytes }) => bytes));
  const agent = installed.filter(({ path }) => path.startsWith(AGENT)).map(({ bytes }) => bytes);
  return [
    {
      figure: "Installed size, without agent and speech",
      spotter: megabytes(total),
      baseline: `${megabytes(sum(agent))}, Claude Code`,
      target: `< ${megabytes(MOST)}`,
      holds: total < MOST,
    },
  ];
}
