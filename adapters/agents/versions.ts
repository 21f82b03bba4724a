// The oldest versions of the agents that work. tests/programs holds exactly these.
export const OLDEST = { claude: "2.1.293", codex: "0.159.0" };
/** The oldest Claude Code that was seen to start its sandbox over a read-only project. */
export const OLDEST_READ_ONLY = "2.1.358";

export const versionIn = (text: string): string | undefined =>
  /(?<!\d)\d+\.\d+\.\d+/.exec(text)?.[0];

/** A program that names no version, such as a wrapper, is not called old. */
export function isOlder(version: string | undefined, oldest: string): boolean {
  return version !== undefined && version.localeCompare(oldest, "en", { numeric: true }) < 0;
}
