// Reads the CLI's own session files, and never writes them. They can be hundreds of megabytes, so
// only their ends are ever held in memory.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { PastSession } from "../../../core/ports/agent.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { homeOf } from "../../places/programs.ts";
import type { Block } from "./protocol.ts";

const END_BYTES = 256 * 1024;
const MOST_SESSIONS = 50;

interface Row {
  type?: string;
  uuid?: string;
  cwd?: string;
  isMeta?: boolean;
  isSidechain?: boolean;
  customTitle?: string;
  aiTitle?: string;
  lastPrompt?: string;
  message?: { model?: string; content?: string | Block[] };
}

export function configFolder(environment: Environment): string {
  return environment.CLAUDE_CONFIG_DIR ?? join(homeOf(environment), ".claude");
}

/** The name of the folder that holds a directory's sessions; the CLI adds to a longer one. */
export const projectName = (directory: string): string =>
  directory.replace(/[^a-zA-Z0-9]/g, "-").slice(0, 200);

function projects(config: string): string[] {
  const root = join(config, "projects");
  return existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : [];
}

export function transcriptsOf(config: string, session: string): string[] {
  return projects(config)
    .map((folder) => join(folder, `${session}.jsonl`))
    .filter((path) => existsSync(path));
}

export async function hasHeard(
  config: string,
  session: string,
  fits: (text: string) => boolean,
): Promise<boolean> {
  for (const path of transcriptsOf(config, session)) {
    const file = await open(path);
    try {
      for await (const line of file.readLines()) {
        if (fits(line.replace(/\\[nrt]/g, " "))) return true;
      }
    } finally {
      await file.close();
    }
  }
  return false;
}

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? -1;

function rowsOf(path: string, from: number, to: number): Row[] {
  const bytes = Buffer.allocUnsafe(to - from);
  const file = openSync(path, "r");
  try {
    const text = bytes.toString("utf8", 0, readSync(file, bytes, 0, bytes.length, from));
    return text.split("\n").flatMap((line) => {
      try {
        return line.startsWith("{") ? [JSON.parse(line)] : [];
      } catch {
        return []; // The first and the last line may be cut.
      }
    });
  } finally {
    closeSync(file);
  }
}

/** Notices when another process writes to a session, which a warm one would never see. */
export class TranscriptWatch {
  private sizes = new Map<string, number>();
  private session?: string;
  private readonly own = new Set<string>();

  constructor(private readonly config: string) {}

  /** The file lags behind the stream, so the process's own messages are known by their ids. */
  noteOwn(uuid: string): void {
    this.own.add(uuid);
  }

  /** All that the file holds now is known to the process. */
  caughtUp(session: string): void {
    const known = this.session === session && this.sizes.size > 0;
    const paths = known ? [...this.sizes.keys()] : transcriptsOf(this.config, session);
    this.session = session;
    this.sizes = new Map(paths.map((path) => [path, sizeOf(path)]));
  }

  movedOn(): boolean {
    if (this.session && this.sizes.size === 0 && this.own.size > 0) {
      this.sizes = new Map(transcriptsOf(this.config, this.session).map((path) => [path, 0]));
    }
    const foreign = ({ type, uuid = "", isSidechain, message }: Row): boolean =>
      type === "assistant" &&
      !isSidechain &&
      message?.model !== "<synthetic>" &&
      !this.own.has(uuid);
    return [...this.sizes].some(([path, known]) => {
      const size = sizeOf(path);
      if (size < known || size < 0 || size - known > 16 * END_BYTES) return true;
      return size > known && rowsOf(path, known, size).some(foreign);
    });
  }
}

export async function pastSessions(config: string, directory?: string): Promise<PastSession[]> {
  // A directory that is gone still has its sessions.
  const real = directory && (await realpath(directory).catch(() => directory));
  const folders = projects(config).filter((it) => basename(it).startsWith(projectName(real ?? "")));
  const files = (await Promise.all(folders.map(filesIn))).flat();
  const sessions: PastSession[] = [];
  for (const { path, size, updatedAt } of files.sort((a, b) => b.updatedAt - a.updatedAt)) {
    if (sessions.length === MOST_SESSIONS) break;
    if (!existsSync(path)) continue;
    const rows = rowsOf(path, 0, Math.min(size, END_BYTES));
    if (size > END_BYTES) rows.push(...rowsOf(path, Math.max(END_BYTES, size - END_BYTES), size));
    const cwd = rows.find((row) => row.cwd)?.cwd;
    const title = titleOf(rows);
    if (cwd && title && (!real || cwd === real)) {
      sessions.push({
        id: basename(path, ".jsonl"),
        directory: directory ?? cwd,
        title,
        updatedAt,
      });
    }
    await breathe();
  }
  return sessions;
}

async function filesIn(
  folder: string,
): Promise<{ path: string; size: number; updatedAt: number }[]> {
  // The CLI removes old files while we look, and not every entry is a folder.
  const names = await readdir(folder).catch(() => []);
  const files = names
    .filter((name) => /^[0-9a-f-]{36}\.jsonl$/.test(name))
    .map(async (name) => {
      const path = join(folder, name);
      const found = await stat(path).catch(() => undefined);
      return found?.isFile() ? [{ path, size: found.size, updatedAt: found.mtimeMs }] : [];
    });
  return (await Promise.all(files)).flat();
}

function titleOf(rows: Row[]): string | undefined {
  const last = (field: "customTitle" | "aiTitle" | "lastPrompt"): string | undefined =>
    rows.findLast((row) => row[field])?.[field];
  const first = rows
    .filter((row) => row.type === "user" && !row.isMeta)
    .map(({ message: { content = "" } = {} }) =>
      typeof content === "string" ? content : content.map((block) => block.text ?? "").join(" "),
    )
    .find((text) => text.trim() && !text.startsWith("<"));
  const title = last("customTitle") ?? last("aiTitle") ?? first ?? last("lastPrompt");
  return title && [...title.replace(/\s+/g, " ").trim().slice(0, 200)].slice(0, 80).join("");
}
