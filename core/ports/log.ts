export type Fields = Record<string, unknown>;

/** Structured logging. Secrets are masked on the way out; a call never throws. */
export interface Log {
  debug(message: string, fields?: Fields): void;
  info(message: string, fields?: Fields): void;
  warn(message: string, fields?: Fields): void;
  error(message: string, fields?: Fields): void;
}

export const NO_LOG: Log = { debug() {}, info() {}, warn() {}, error() {} };

/** The words of anything that was thrown. */
export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
