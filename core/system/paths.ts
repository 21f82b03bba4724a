// Whether a path lies in a folder, by where both really lead. A right is given with `isInside` and
// a guard asks `mayBeInside`, so that any doubt about a path counts against it.
import { readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";

/** As in Linux. A longer chain of links cannot be opened. */
const MOST_LINKS = 40;

/** Reads a leading `~`, as a shell and an agent's file tools do. */
export function expandHome(path: string, home?: string): string {
  return path.replace(/^~(?=\/|$)/, () => home || homedir());
}

/** A path as people write it: absolute, from `~` or `$HOME`, or from the directory. */
export function resolvePath(directory: string, path: string, home?: string): string {
  return resolve(directory, expandHome(path.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, "~"), home));
}

export function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined; // It is no link, or is not there.
  }
}

/** Where a path leads, also if it is still to be made, or is a link to something that is. */
export function realPath(path: string): string {
  let links = 0;
  function follow(it: string): string {
    try {
      return realpathSync.native(it);
    } catch {
      // Its folder may exist.
      if (dirname(it) === it) return it;
      const folder = follow(dirname(it));
      const near = join(folder, basename(it));
      const target = links < MOST_LINKS ? targetOf(near) : undefined;
      if (target === undefined) return near;
      links += 1;
      return follow(isAbsolute(target) ? target : `${folder}/${target}`);
    }
  }
  return follow(path);
}

function below(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return way.split("/")[0] === ".." ? undefined : way;
}

/** The way from the folder to where the path leads: empty for the folder, unset if outside it. */
export function pathInside(folder: string, path: string): string | undefined {
  return below(realPath(folder), realPath(path));
}

/** For giving a right. Letter case counts exactly where the file system tells names apart by it. */
export function isInside(folder: string, path: string): boolean {
  return pathInside(folder, path) !== undefined;
}

/** By the names alone: a link is a thing in its folder, wherever it leads. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A name as the most lenient file system compares it. */
export function foldName(name: string): string {
  return name.normalize("NFKC").toUpperCase().toLowerCase();
}

/** For a guard: the path as it is written and where it leads, both without letter case. */
export function spellingsOf(path: string): string[] {
  return [...new Set([resolve(path), realPath(path)].map(foldName))];
}

/** For a guard: inside by any spelling of either. A file is inside itself. */
export function mayBeInside(folder: string, path: string): boolean {
  const paths = spellingsOf(path);
  return spellingsOf(folder).some((root) => paths.some((it) => below(root, it) !== undefined));
}
