// What to leave out of a directory that is too large to keep whole: the heaviest of what is new. A
// folder that the last checkpoint held is never left out as a whole, so a turn cannot hide its work.
import type { Entry } from "./tree.ts";

/** A file or folder whose contents are not all stored yet. */
export interface Found {
  entry: Entry;
  path: string;
  /** The bytes that are still to be stored. */
  fresh: number;
  /** Set for a folder: all that it holds, and those of them that changed. */
  folder?: { entries: Entry[]; changed: Found[]; wasKept: boolean };
}

/** A folder is left out whole unless one thing in it has this share of its weight. */
const NOTABLE_SHARE = 0.1;

function heaviestIn({ folder }: Found): Found | undefined {
  return folder?.changed.reduce<Found | undefined>(
    (most, it) => (it.fresh > (most?.fresh ?? 0) ? it : most),
    undefined,
  );
}

/** Leaves one thing out, and gives the bytes that this saves. */
export function leaveOutHeaviest(found: Found, isRoot = true): number {
  const heaviest = heaviestIn(found);
  const mustStay = isRoot || found.folder?.wasKept;
  const goesDeeper = heaviest && (mustStay || heaviest.fresh > found.fresh * NOTABLE_SHARE);
  const saved = goesDeeper ? leaveOutHeaviest(heaviest, false) : found.fresh;
  if (!goesDeeper) found.entry.left = "large";
  found.fresh -= saved;
  return saved;
}
