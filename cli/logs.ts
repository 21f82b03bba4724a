// `spotter logs`: the end of the gateway's log, across a rotation, and what follows.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { LEVELS, type Level, type LogLine, readable } from "../adapters/host/log/index.ts";
import type { Context } from "./context.ts";

export interface LogsOptions {
  lines: number;
  level: Level;
  follow?: boolean;
  json?: boolean;
}

const FOLLOW_PAUSE = 200;

/** Each call gives the whole lines that are new, also when the file was rotated meanwhile. */
export function tail(file: string): () => string[] {
  const decoder = new StringDecoder();
  let open: number | undefined;
  let begun = "";
  const drain = (): void => {
    const buffer = Buffer.allocUnsafe(1 << 16);
    for (let size = 1; open !== undefined && size > 0; ) {
      size = readSync(open, buffer);
      begun += decoder.write(buffer.subarray(0, size));
    }
  };
  return () => {
    const newest = openIfThere(file);
    drain();
    if (newest !== undefined) {
      const same = open !== undefined && fstatSync(open).ino === fstatSync(newest).ino;
      if (open !== undefined) closeSync(same ? newest : open);
      if (!same) open = newest;
      drain();
    }
    const lines = begun.split("\n");
    begun = lines.pop() ?? "";
    return lines;
  };
}

function openIfThere(file: string): number | undefined {
  try {
    return openSync(file, "r");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export async function logs(context: Context, options: LogsOptions): Promise<void> {
  const { home, print, warn, paint } = context;
  const format = (raw: string): string[] => {
    try {
      const line = JSON.parse(raw) as LogLine;
      if (LEVELS.indexOf(line.level) < LEVELS.indexOf(options.level)) return [];
      if (options.json) return [raw];
      if (line.level === "error") return [paint("red", readable(line))];
      return [line.level === "warn" ? paint("yellow", readable(line)) : readable(line)];
    } catch {
      return options.json ? [] : [raw]; // A line cut short by a crash is shown as it is.
    }
  };
  const fresh = tail(home.logFile);
  const known = [...tail(`${home.logFile}.1`)(), ...fresh()].flatMap(format);
  if (known.length === 0) warn(`Nothing is logged in ${home.logFile}.`);
  for (const line of known.slice(Math.max(0, known.length - options.lines))) print(line);
  while (options.follow) {
    await sleep(FOLLOW_PAUSE);
    for (const line of fresh().flatMap(format)) print(line);
  }
}
