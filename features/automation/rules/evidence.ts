// Outside text reaches a run only here: in a file, which a note or a variable names.
import { randomUUID } from "node:crypto";
import { mkdir, open, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Event, Kernel, Run } from "../../../core/kernel/index.ts";
import type { Occurrence } from "../../../core/ports/trigger.ts";
import { removeOlder } from "../../../core/system/files.ts";
import { writeJson } from "../../../core/system/json.ts";
import { ruleStep } from "../../runs/index.ts";

const PAGE = 200;
const DAY = 86_400_000;
const KEPT_FOR = 30 * DAY;

export interface Written {
  file: string;
  count: number;
  /** The files that came with the events. */
  attached: string[];
}

export class Evidence {
  readonly #kernel: Kernel;
  readonly #attachments: string;
  readonly #runs: string;
  #sweptAt = 0;

  constructor(kernel: Kernel, folder: string) {
    this.#kernel = kernel;
    this.#attachments = join(folder, "files");
    this.#runs = join(folder, "runs");
  }

  /** Stores an event's files, and gives their paths. */
  async keep(files: NonNullable<Occurrence["files"]>): Promise<string[]> {
    const folder = join(this.#attachments, randomUUID());
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return Promise.all(
      files.map(async ({ name, bytes }, index) => {
        const safe = [...name.replace(/[^\p{L}\p{N}._-]+/gu, "_")].slice(-60).join("");
        const path = join(folder, `${index + 1}-${safe}`);
        await writeFile(path, bytes, { mode: 0o600, flush: true });
        return path;
      }),
    );
  }

  /** The events behind a run, with those behind its gate. A storm is read a page at a time. */
  *behind(run: Run): Generator<Event> {
    const { runs, events } = this.#kernel;
    for (const { id } of runs.lineage(run)) {
      for (let page = events.behind(id, { limit: PAGE }); page.length > 0; ) {
        // A person's typed answer to the run's question did not start it.
        for (const event of page.filter(({ inbox }) => !inbox)) {
          const gate = event.source.startsWith("gate:") ? runs.get(event.cause ?? 0) : undefined;
          if (gate && ruleStep.of(gate)?.stage === "gate") yield* this.behind(gate);
          yield event;
        }
        page = events.behind(id, { after: page.at(-1)?.id, limit: PAGE });
      }
    }
  }

  /** Writes them as a JSON list, for the run `reader`. */
  async write(reader: number, events: Iterable<Event>): Promise<Written> {
    const written: Written = {
      file: await this.#path(reader, "events.json"),
      count: 0,
      attached: [],
    };
    const handle = await open(written.file, "w", 0o600);
    let text = "[";
    try {
      for (const { id, type, at, payload } of events) {
        const entry = writeJson({ id, type, at: new Date(at), payload });
        text += `${written.count++ > 0 ? "," : ""}\n${entry}`;
        written.attached.push(...this.#attachedTo(payload));
        if (text.length < 65_536) continue;
        await handle.writeFile(text);
        text = "";
      }
      await handle.writeFile(`${text}\n]\n`);
    } finally {
      await handle.close();
    }
    return written;
  }

  async writeResult(reader: number, text: string): Promise<string> {
    const file = await this.#path(reader, "result.md");
    await writeFile(file, `${text}\n`, { mode: 0o600 });
    return file;
  }

  /** The ledger has it all, and the next attempt writes it again. */
  discard(reader: number): Promise<void> {
    return rm(join(this.#runs, String(reader)), { recursive: true, force: true });
  }

  /** Removes old files, and what stopped runs left. It looks at most once a day. */
  async sweep(): Promise<void> {
    const now = this.#kernel.now();
    if (now - this.#sweptAt < DAY) return;
    this.#sweptAt = now;
    const awaited = this.#awaited();
    for (const parent of [this.#attachments, this.#runs])
      await removeOlder(parent, now - KEPT_FOR, (_, folder) => awaited.has(folder));
  }

  /** The folders of the files that a run has yet to read, however long it waits. */
  #awaited(): Set<string> {
    const folders = new Set<string>();
    for (const run of this.#kernel.runs.open().filter(ruleStep.of)) {
      for (const { payload } of this.behind(run)) {
        for (const path of this.#attachedTo(payload)) folders.add(dirname(path));
      }
    }
    return folders;
  }

  /** A sender can write a `files` field too, so only what `keep` stored counts. */
  #attachedTo(payload: unknown): string[] {
    const { files } = (payload ?? {}) as { files?: unknown };
    return (Array.isArray(files) ? files : []).filter(
      (path) =>
        typeof path === "string" &&
        resolve(path) === path &&
        dirname(dirname(path)) === this.#attachments,
    );
  }

  async #path(reader: number, name: string): Promise<string> {
    const folder = join(this.#runs, String(reader));
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return join(folder, name);
  }
}
