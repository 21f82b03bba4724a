// The directories that have a name. A name is part of a lane, so it never changes its meaning
// unless it is removed first.

import { realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { Kernel, Language, Records } from "../../../core/kernel/index.ts";
import type { Home } from "../../../core/ports/home.ts";
import type { Project } from "../../../core/ports/people.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { wording } from "./wording.ts";

export const WORKSPACE = "workspace";
export const SELF = "self";
const RESERVED = /^(workspace|self|add|remove|list)$/i;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false; // Missing, below a file or closed to us: no agent can work there.
  }
}

export function usualName(directory: string): string {
  return basename(directory)
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .replace(/^[-_]+|-$/g, "");
}

export class ProjectList {
  readonly #records: Records<Project>;
  readonly #home: Pick<Home, "source" | "workspace">;

  constructor(kernel: Pick<Kernel, "records">, home: Pick<Home, "source" | "workspace">) {
    this.#records = kernel.records("projects");
    this.#home = home;
  }

  /** Those that were added, and then `self`. */
  all(): Project[] {
    return [...this.#records.values(), { name: SELF, directory: this.#home.source }];
  }

  get(name: string): Project | undefined {
    return this.all().find((it) => it.name.toLowerCase() === name.toLowerCase());
  }

  /** By its name or its directory. */
  isProject(name: string): boolean {
    return Boolean(this.get(name)) || this.all().some(({ directory }) => directory === name);
  }

  /** Of a project's name, or of a path that starts at `from`. It need not exist. */
  directoryOf(name?: string, from = this.#home.workspace): string {
    return name === undefined ? from : (this.get(name)?.directory ?? resolvePath(from, name));
  }

  /** The same, but throws if the name leads to no folder. */
  requireDirectory(name?: string, from?: string): string {
    const directory = this.directoryOf(name, from);
    if (name === undefined || isDirectory(directory)) return directory;
    throw new Error(`"${name}" is no project, and there is no folder ${directory}.`);
  }

  isMissing({ directory }: Project): boolean {
    return !isDirectory(directory);
  }

  /** Adding the same again changes nothing. What it throws is plain text. */
  add({ name, directory }: Project, language: Language): Project {
    const words = wording[language];
    if (!isDirectory(directory)) throw new Error(words.noDirectory(directory));
    const known = this.get(name);
    const isSame = known && !this.isMissing(known);
    if (isSame && realpathSync(known.directory) === realpathSync(directory)) return known;
    if (RESERVED.test(name) || !NAME.test(name)) throw new Error(words.badName(name));
    if (known) throw new Error(words.taken(known.name, known.directory));
    return this.#records.set(name.toLowerCase(), { name, directory: realpathSync(directory) });
  }

  /** The project with that directory, which is added under a free name if there is none. */
  at(directory: string, language: Language): Project {
    const known = this.all().find((it) => it.directory === directory);
    const usual = usualName(directory) || "project";
    let name = usual;
    for (let count = 2; this.get(name) || RESERVED.test(name); count++) name = `${usual}-${count}`;
    return known ?? this.add({ name, directory }, language);
  }

  remove(name: string, language: Language): Project {
    const project = this.#records.get(name.toLowerCase());
    const words = wording[language];
    if (!project) throw new Error(RESERVED.test(name) ? words.builtIn(name) : words.unknown(name));
    this.#records.delete(name.toLowerCase());
    return project;
  }
}
