// Every version of a skill that the workshop has seen, stored by its hash outside the workspace.
// A version never changes, so what was reviewed is what is applied. Links are never followed.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomically } from "../../../core/system/files.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { filesOfSkill } from "../library/index.ts";

/** The hash of a skill's list of files. */
export type Version = string;
/** The version of a skill that is not there. */
export const ABSENT: Version = "";

/** `file HASH`, `program HASH` or `link TARGET`, by path. A skill that is a link has the path "". */
type Files = Map<string, string>;

export interface Versions {
  /** Stores the folder as it is now. It reads only the files that were touched since last time. */
  capture(folder: string): Version;
  /** Makes the folder that version, one file at a time, so that it can be repeated after a crash. */
  restore(version: Version, folder: string): void;
  /** `onto`, with the files that differ between `from` and `to`. */
  overlay(onto: Version, from: Version, to: Version): Version;
  isLink(version: Version): boolean;
}

export function openVersions(store: string): Versions {
  const seen = new Map<string, { stamp: string; entry: string }>();

  function keep(content: Buffer | string): string {
    const hash = sha256(content, 32);
    if (existsSync(join(store, hash))) return hash;
    writeAtomically(join(store, hash), content, 0o600);
    // The workspace's copy may be overwritten next, so this one must survive a power cut.
    writeFileSync(join(store, hash), "", { flag: "a", flush: true });
    return hash;
  }

  function versionOf(files: Files): Version {
    const sorted = [...files].sort(([one], [other]) => (one < other ? -1 : 1));
    return files.size === 0 ? ABSENT : keep(JSON.stringify(sorted));
  }

  function filesOf(version: Version): Files {
    return new Map(version ? JSON.parse(readFileSync(join(store, version), "utf8")) : []);
  }

  function entryOf(path: string): string {
    const { ino, size, ctimeMs, mode } = lstatSync(path);
    const stamp = `${ino} ${size} ${ctimeMs}`;
    const known = seen.get(path);
    if (known?.stamp === stamp) return known.entry;
    const entry = `${mode & 0o100 ? "program" : "file"} ${keep(readFileSync(path))}`;
    // A file may be written twice within one tick of the file system's clock.
    if (Date.now() - ctimeMs > 2000) seen.set(path, { stamp, entry });
    return entry;
  }

  function read(folder: string): Files {
    const found = lstatSync(folder, { throwIfNoEntry: false });
    if (found?.isSymbolicLink()) return new Map([["", `link ${readlinkSync(folder)}`]]);
    if (!found?.isDirectory()) return new Map();
    return new Map(
      filesOfSkill(folder).map(({ path, link }) => [
        path,
        link ? `link ${link}` : entryOf(join(folder, path)),
      ]),
    );
  }

  function removeEmpty(folder: string): void {
    if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
    for (const name of readdirSync(folder)) if (name !== ".git") removeEmpty(join(folder, name));
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  }

  function restore(version: Version, folder: string): void {
    const [wanted, present] = [filesOf(version), read(folder)];
    for (const [path, entry] of present) {
      const other = wanted.get(path);
      const inPlace = other && ![entry, other].some((it) => it.startsWith("link "));
      if (other !== entry && !inPlace) rmSync(join(folder, path));
    }
    if (lstatSync(folder, { throwIfNoEntry: false })?.isFile()) rmSync(folder);
    removeEmpty(folder);
    for (const [path, entry] of wanted) {
      if (present.get(path) === entry) continue;
      const [target, value] = [join(folder, path), entry.slice(entry.indexOf(" ") + 1)];
      mkdirSync(dirname(target), { recursive: true });
      if (entry.startsWith("link ")) symlinkSync(value, target);
      else {
        writeAtomically(target, readFileSync(join(store, value)));
        const { mode } = lstatSync(target);
        chmodSync(target, entry.startsWith("program") ? mode | 0o111 : mode & ~0o111);
      }
    }
  }

  return {
    capture: (folder) => versionOf(read(folder)),
    restore,
    overlay(onto, from, to) {
      const [files, before, after] = [filesOf(onto), filesOf(from), filesOf(to)];
      if (to === ABSENT || after.has("") || files.has("")) return to;
      for (const path of before.keys()) if (!after.has(path)) files.delete(path);
      for (const [path, entry] of after) if (before.get(path) !== entry) files.set(path, entry);
      return versionOf(files);
    },
    isLink: (version) => filesOf(version).has(""),
  };
}
