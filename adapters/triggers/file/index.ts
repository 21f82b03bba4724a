// Files that appear, change or go. What the system announces is only a reason to compare the
// folder with the stored digests of its files, and a file's times only a reason to read it again.
import { existsSync, type Stats, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { z } from "zod";
import { type Occurrence, type TriggerHost, trigger } from "../../../core/ports/trigger.ts";
import { FolderWatch } from "../folders.ts";
import { rescan } from "../rescan.ts";
import { digestOf, secondWritten } from "./digest.ts";
import { scopeOf, survey } from "./survey.ts";

/** In `host.known`, by the path from the rule's directory, so that a home may move. */
interface KnownFile {
  digest: string;
  second: number;
  /** While this stays the same, the file is not read again. */
  stamp: string;
}

interface Progress {
  /** The newest event that the digests account for. */
  event: number;
  /** The newest ctime seen. The cursor holds it too: that is all that format 1 stores. */
  changedAt: number;
}

/** No path is empty. */
const PROGRESS = "";

const stampOf = ({ ctimeMs, mtimeMs, size }: Stats): string => `${ctimeMs} ${mtimeMs} ${size}`;

class Comparison {
  readonly #host: TriggerHost;
  readonly #files: Map<string, KnownFile>;
  #progress: Progress | undefined;
  /** The last look came to its end, so no stored event is ahead of the digests. */
  #isCaughtUp = false;

  constructor(host: TriggerHost) {
    const known = host.known.all();
    this.#host = host;
    this.#progress = known.get(PROGRESS) as Progress | undefined;
    known.delete(PROGRESS);
    this.#files = known as Map<string, KnownFile>;
  }

  async look(base: string, found: Map<string, Stats>): Promise<void> {
    const host = this.#host;
    const isNews = this.#withoutDigests(base);
    const changes = new Map<string, KnownFile | undefined>();
    const occurrences: Occurrence[] = [];
    const gone = new Map(this.#files);
    let changedAt = Number(host.cursor.get() ?? 0);
    for (const [path, stats] of found) {
      const name = relative(host.directory, path);
      const was = gone.get(name);
      gone.delete(name);
      changedAt = Math.max(changedAt, stats.ctimeMs);
      if (was?.stamp === stampOf(stats)) continue;
      const [digest, second] = [await digestOf(path, stats), secondWritten(stats)];
      changes.set(name, { digest, second, stamp: stampOf(stats) });
      if (was?.digest === digest || isNews?.(stats) === false) continue;
      const change = was ? "changed" : "added";
      const payload = { path, change, bytes: stats.size };
      occurrences.push({ key: `${name}:${digest}:${second}`, type: `file.${change}`, payload });
    }
    for (const [name, { digest }] of gone) {
      changes.set(name, undefined);
      const payload = { path: resolve(host.directory, name), change: "removed" };
      if (!isNews) occurrences.push({ key: `${name}:${digest}`, type: "file.removed", payload });
    }

    const wasCaughtUp = this.#isCaughtUp;
    this.#isCaughtUp = false;
    const ids = await Promise.all(occurrences.map((it) => this.#emit(it, wasCaughtUp)));
    const progress = { event: Math.max(this.#progress?.event ?? 0, ...ids), changedAt };
    host.known.update(new Map<string, unknown>([...changes, [PROGRESS, progress]]));
    for (const [name, now] of changes) {
      if (now) this.#files.set(name, now);
      else this.#files.delete(name);
    }
    this.#progress = progress;
    host.cursor.set(changedAt);
    this.#isCaughtUp = true;
  }

  /**
   * A key that was stored after the digests, before a crash or a restore, is a repeat. Any other
   * known key means that the same thing has happened again, as when a file is moved out and back.
   */
  async #emit(occurrence: Occurrence, wasCaughtUp: boolean): Promise<number> {
    const { id, duplicate } = await this.#host.emit(occurrence);
    const accounted = this.#progress?.event ?? 0;
    if (!duplicate || (id > accounted && !wasCaughtUp)) return id;
    return (await this.#host.emit({ ...occurrence, key: `${occurrence.key}:${accounted}` })).id;
  }

  /** Which files are news while the digests are missing or behind the cursor. At first, none. */
  #withoutDigests(base: string): ((stats: Stats) => boolean) | undefined {
    const since = this.#host.cursor.get() as number | undefined;
    if (this.#progress && (since ?? 0) <= this.#progress.changedAt) return undefined;
    if (since === undefined) return () => false;
    // In a folder that was made anew, as by a restore, every ctime is new.
    const isCopy = (statSync(base, { throwIfNoEntry: false })?.birthtimeMs ?? 0) > since;
    return ({ ctimeMs, mtimeMs }) => (isCopy ? mtimeMs : ctimeMs) > since;
  }
}

export const file = trigger({
  name: "file",
  echoes: true,
  schema: z.strictObject({
    file: z.string().min(1).describe("A file, a folder, or a pattern such as inbox/**/*.pdf."),
  }),
  watch(on, host) {
    const folders = new FolderWatch(() => looks.hint());
    const comparison = new Comparison(host);
    let mayBeUnmounted = host.cursor.get() !== undefined;
    const looks = rescan(host, async () => {
      const scope = await scopeOf(host.directory, on.file);
      const found = await survey(scope, folders);
      // A disk that comes up after the gateway must not have all its files handled again.
      mayBeUnmounted &&= found.size === 0 && !existsSync(scope.base);
      if (!mayBeUnmounted) await comparison.look(scope.base, found);
    });
    return { stop: () => looks.stop().then(() => folders.close()) };
  },
});
