// Readable copies of some of the ledger's records, kept with lowdb. The ledger is the truth: a copy
// is read only to fill a ledger that has none of its records, and is otherwise written over.
// lowdb cannot be the truth: it never flushes to disk, so a power cut can lose a write, and it
// cannot commit together with the message or the run that a change belongs to.
import { JSONFile } from "lowdb/node";
import type { Service } from "../../../core/domain/index.ts";
import type { Kernel } from "../../../core/kernel/index.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";

type Copy = Record<string, Record<string, unknown>>;

const SETTLE_MS = 250;

export function createMirror(
  file: string,
  collections: string[],
  kernel: Kernel,
  log: Log,
): Service {
  const store = new JSONFile<Copy>(file);
  let written = "";
  let timer: NodeJS.Timeout | undefined;

  async function save(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    const copy = Object.fromEntries(
      collections.map((name) => [name, Object.fromEntries(kernel.records(name).entries())]),
    );
    if (JSON.stringify(copy) === written) return;
    try {
      await store.write(copy);
      written = JSON.stringify(copy);
    } catch (error) {
      log.warn("A readable copy is out of date", { file, error: reasonOf(error) });
    }
  }

  async function restore(): Promise<void> {
    const copy = await store.read();
    written = JSON.stringify(copy);
    if (collections.some((name) => kernel.records(name).entries().length > 0)) return;
    kernel.transaction(() => {
      for (const name of collections) {
        for (const [key, value] of Object.entries(copy?.[name] ?? {}))
          kernel.records(name).set(key, value);
      }
    });
  }

  return {
    async start(): Promise<void> {
      await restore().catch((error) =>
        log.warn("A damaged copy is written anew from the ledger", {
          file,
          error: reasonOf(error),
        }),
      );
      const later = (): void => {
        timer ??= setTimeout(save, SETTLE_MS).unref();
      };
      kernel.listen((changes) => changes.some(({ noun }) => noun === "records") && later());
      later();
    },
    stop: save,
  };
}
