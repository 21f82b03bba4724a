// Spotter's own errands run with nobody to ask, so each is held to a few files and has no shell.
import type { ToolCall } from "./agent.ts";

export interface Confinement {
  reads(path: string): boolean;
  /** Unset: it edits nothing. */
  edits?(path: string): boolean;
}

export function staysWithin({ kind, paths }: ToolCall, { reads, edits }: Confinement): boolean {
  if (kind === "read") return paths.every(reads);
  return kind === "edit" && paths.length > 0 && paths.every((path) => edits?.(path));
}
