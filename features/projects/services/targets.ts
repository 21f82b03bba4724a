// Reads a Makefile as text. Asking make for its targets would run the file's `$(shell ...)` lines.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";

export const VERBS = ["start", "stop", "restart", "status", "logs"] as const;
export type Verb = (typeof VERBS)[number];

/** In the order in which make looks. */
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
/** A name holds nothing that a shell or make would read as more than a name. */
const TARGET = /^([\p{L}\p{N}][\p{L}\p{N}_.-]{0,63})-(start|stop|restart|status|logs)$/u;
const MOST_FILES = 32;
const LONGEST_RECIPE = 10_000;
const LONGEST_VALUE = 500;

/** `targets` are the services' among `names`. `lines` have no comments, and none is continued. */
export function parseMakefile(text: string): {
  names: string[];
  targets: string[];
  includes: string[];
  lines: string[];
} {
  const lines = text
    .replace(/^\ufeff/, "")
    .replace(/\\\r?\n/g, " ")
    .replace(/^ *define\s[\s\S]*?(?:^ *endef\b|(?![\s\S]))/gm, "")
    .split(/\r?\n/)
    .map((line) => line.replace(/#.*/, ""));
  const words = (pattern: RegExp): string[] =>
    lines.flatMap((line) => pattern.exec(line)?.[1]?.trim().split(/\s+/) ?? []);
  const names = words(/^([^\t:=][^:=]*)::?(?![:=])(?![^;]*=)/);
  return {
    lines,
    names,
    targets: names.filter((it) => TARGET.test(it)),
    includes: words(/^ *[-s]?include\s+(.+)/),
  };
}

/** A directory's Makefile and the files that it includes by name, which are given as paths. */
export async function makefilesIn(directory: string): Promise<ReturnType<typeof parseMakefile>[]> {
  // A file that cannot be read names no service; make says why when it is run.
  const read = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");
  // Asked before every turn and command, and a read that fails costs many times this look.
  const present = MAKEFILES.map((name) => join(directory, name)).filter(existsSync);
  const found = await Promise.all(present.map(read));
  const texts = [found.find(Boolean) ?? ""];
  const files = [];
  for (const text of texts) {
    const file = parseMakefile(text);
    const includes = file.includes.map((name) => resolve(directory, name));
    files.push({ ...file, includes });
    for (const path of includes.slice(0, MOST_FILES - texts.length)) texts.push(await read(path));
  }
  return files;
}

/**
 * A target's rule and recipe, with plain variables filled in. `make -n` would print it too, but runs
 * each line that holds `$(MAKE)`.
 */
export async function recipeOf(directory: string, target: string): Promise<string> {
  const values = new Map<string, string>();
  const recipe: string[] = [];
  let isInside = false;
  for (const line of (await makefilesIn(directory)).flatMap(({ lines }) => lines)) {
    if (/^[^\t]/.test(line)) isInside = parseMakefile(line).names.includes(target);
    if (isInside) recipe.push(line);
    const [, name, value = ""] = /^(?:export +)?(\w+) *[:?]*=(.*)/.exec(line) ?? [];
    if (name) values.set(name, value.trim());
  }
  const fill = (text: string): string =>
    text.slice(0, LONGEST_RECIPE).replace(/\$[({](\w+)[)}]/g, (all, name) => {
      return values.get(name)?.slice(0, LONGEST_VALUE) ?? all;
    });
  return fill(fill(recipe.join("\n")));
}

/** The verbs of each service in them. */
export async function servicesIn(directory: string): Promise<Map<string, Verb[]>> {
  const services = new Map<string, Verb[]>();
  for (const target of (await makefilesIn(directory)).flatMap(({ targets }) => targets)) {
    const [, name = "", verb] = TARGET.exec(target) ?? [];
    services.set(name, [...(services.get(name) ?? []), verb as Verb]);
  }
  return services;
}
