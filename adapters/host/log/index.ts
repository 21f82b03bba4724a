// One JSON object a line, masked, in a file that is rotated by size. A call never throws.
import { appendFileSync, existsSync, mkdirSync, renameSync, statSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Fields, Log } from "../../../core/ports/log.ts";

export const LEVELS = ["debug", "info", "warn", "error"] as const;
export type Level = (typeof LEVELS)[number];
export type LogLine = Fields & { time: string; level: Level; message: string };

export interface LogOptions {
  file: string;
  mask(text: string): string;
  level?: Level;
  /** Also prints readable lines to stderr. */
  echo?: boolean;
  rotateBytes?: number;
}

/** The older files are `FILE.1` to `FILE.3`. */
const OLDER_FILES = 3;
const LONGEST_VALUE = 8000;

export function createLog(options: LogOptions): Log {
  const { file, mask, level: least = "info", echo, rotateBytes = 5_000_000 } = options;
  let size: number | undefined;

  const tidy = (_key: string, value: unknown): unknown => {
    const plain = value instanceof Error ? (value.stack ?? value.message) : value;
    if (typeof plain === "bigint") return String(plain);
    // Masked before it is cut, or half a secret would go unrecognised.
    return typeof plain === "string" ? mask(plain).slice(0, LONGEST_VALUE) : plain;
  };
  const serialise = (level: Level, message: string, fields?: Fields): string => {
    const head = { time: new Date().toISOString(), level, message };
    try {
      return JSON.stringify({ ...head, ...fields, ...head }, tidy);
    } catch {
      return JSON.stringify({ ...head, fields: "not serialisable" }, tidy);
    }
  };
  const append = (line: string): void => {
    if (size === undefined) {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    }
    if (size >= rotateBytes) {
      rotate(file);
      size = 0;
    }
    appendFileSync(file, line, { mode: 0o600 });
    size += Buffer.byteLength(line);
  };
  const writer =
    (level: Level) =>
    (message: string, fields?: Fields): void => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
      const line = serialise(level, message, fields);
      try {
        append(`${line}\n`);
      } catch {
        size = undefined; // A full disk costs this line, not the work that it describes.
      }
      try {
        if (echo) writeSync(2, `${readable(JSON.parse(line))}\n`);
      } catch {
        // The terminal has gone; the file has the line.
      }
    };
  return {
    debug: writer("debug"),
    info: writer("info"),
    warn: writer("warn"),
    error: writer("error"),
  };
}

function rotate(file: string): void {
  for (let age = OLDER_FILES; age > 0; age--) {
    const newer = age === 1 ? file : `${file}.${age - 1}`;
    if (existsSync(newer)) renameSync(newer, `${file}.${age}`);
  }
}

/** `2027-04-15 09:00:00 warn  Telegram is offline  reason="timed out"`, in local time. */
export function readable({ time, level, message, ...fields }: LogLine): string {
  const details = Object.entries(fields).map(([name, value]) => {
    const bare = typeof value === "string" && /^[\w./:@-]+$/.test(value);
    return `${name}=${bare ? value : JSON.stringify(value)}`;
  });
  const at = new Date(time);
  const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString();
  const when = local.slice(0, 19).replace("T", " ");
  const line = `${when} ${level.padEnd(5)} ${message}  ${details.join(" ")}`;
  return stripVTControlCharacters(line).trimEnd();
}
