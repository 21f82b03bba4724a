// Reads a Makefile as text. Asking make for its targets would run the file's `$(shell ...)` lines.
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";

export const VERBS = ["start", "stop", "restart", "status", "logs"] as const;
export type Verb = (typeof VERBS)[number];

/** In the order in which make looks. */
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
/** A name holds nothing that a shell or make would read as more than a name. */
const TARGET = /^([\p{L}\p{N}][\p{L}\p{N}_.-]{0,63})-(start|stop|restart|status|logs)$/u;
const MOST_FILES = 32;

export function parseMakefile(text: string): { targets: string[]; includes: string[] } {
  const lines = text
    .replace(/^\ufeff/, "")
    .replace(/\\\r?\n/g, " ")
    .replace(/^ *define\s[\s\S]*?(?:^ *endef\b|(?![\s\S]))/gm, "")
    .split(/\r?\n/)
    .map((line) => line.replace(/#.*/, ""));
  const words = (pattern: RegExp): string[] =>
    lines.flatMap((line) => pattern.exec(line)?.[1]?.trim().split(/\s+/) ?? []);
  return {
    targets: words(/^([^\t:=][^:=]*)::?(?![:=])(?![^;]*=)/).filter((it) => TARGET.test(it)),
    includes: words(/^ *[-s]?include\s+(.+)/),
  };
}

/** The verbs of each service in a directory's Makefile and the files that it includes by name. */
export async function servicesIn(directory: string): Promise<Map<string, Verb[]>> {
  // A file that cannot be read names no service; make says why when it is run.
  const read = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");
  const found = await Promise.all(MAKEFILES.map((name) => read(join(directory, name))));
  const texts = [found.find(Boolean) ?? ""];
  const services = new Map<string, Verb[]>();
  for (const text of texts) {
    const { targets, includes } = parseMakefile(text);
    for (const target of targets) {
      const [, name = "", verb] = TARGET.exec(target) ?? [];
      services.set(name, [...(services.get(name) ?? []), verb as Verb]);
    }
    for (const path of includes.slice(0, MOST_FILES - texts.length)) {
      texts.push(await read(resolve(directory, path)));
    }
  }
  return services;
}
