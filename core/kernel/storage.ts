// Telling a disk that refuses a write from a bug: the first may pass, and is worth waiting for.

const RETRY_MS = 2000;

export function isStorageError(error: unknown): boolean {
  const code = String((error as { code?: string })?.code);
  return /^SQLITE_(FULL|IOERR|BUSY|CANTOPEN|READONLY)/.test(code);
}

/** Tries a write for as long as the disk refuses it. Any other error is thrown. */
export async function persist<T>(write: () => T, wait: (ms: number) => Promise<void>): Promise<T> {
  for (;;) {
    try {
      return write();
    } catch (error) {
      if (!isStorageError(error)) throw error;
      await wait(RETRY_MS);
    }
  }
}
