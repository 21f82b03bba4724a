// The text behind a script or a target: its own, and that of the scripts, targets and variables
// which it names. A change to any other leaves it the same.
import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "jsonc-parser";
import type { Subject } from "./subjects.ts";

interface Definition {
  /** None: it bears on all the others. */
  names: string[];
  text: string;
}

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
/** Task runners whose whole file counts. */
const TASK_FILES = new Map([
  ["just", ["justfile", "Justfile", ".justfile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml"]],
  ["rake", ["Rakefile"]],
  ["make", MAKEFILES],
]);
const LARGEST = 4_000_000;

function read(directory: string, name: string): string {
  const path = resolve(directory, name);
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (!stats?.isFile()) return "";
  // A compiled program is known by its size and time.
  return stats.size > LARGEST ? `${stats.size} ${stats.mtimeMs}` : readFileSync(path, "utf8");
}

function reachedFrom(names: string[], definitions: Definition[]): string {
  const byName = new Map<string, Definition[]>();
  for (const definition of definitions) {
    for (const name of definition.names.length > 0 ? definition.names : [""])
      byName.set(name, [...(byName.get(name) ?? []), definition]);
  }
  const reached = new Set(["", ...names].flatMap((name) => byName.get(name) ?? []));
  for (const { text } of reached) {
    for (const word of text.match(/[\w./-]+(:[\w-]+)*/g) ?? [])
      for (const named of byName.get(word) ?? []) reached.add(named);
  }
  return definitions.flatMap((it) => (reached.has(it) ? it.text : [])).join("\n");
}

function scriptText(directory: string, name: string): string {
  const manifest = parse(read(directory, "package.json").trimStart());
  const definitions = Object.entries(manifest?.scripts ?? {}).map(([script, line]) => ({
    names: [script, script.replace(/^(pre|post)/, "")],
    text: `${script} ${line}`,
  }));
  return reachedFrom([name], definitions);
}

function makeDefinitions(text: string): Definition[] {
  const blocks = text
    .replace(/\\\r?\n/g, " ")
    .split(/\r?\n/)
    .filter((line) => !/^(\s*$| *#)/.test(line))
    .join("\n")
    .split(/\n(?!\t)/)
    .filter((block) => !block.startsWith(".PHONY"));
  return blocks.map((block) => {
    const variable = /^([\w.-]+)[ \t]*[:?+!]*=/.exec(block)?.[1];
    const targets = /^([\w./ -]+):(?!=)/.exec(block)?.[1]?.trim().split(/ +/);
    const names = variable ? [variable] : (targets ?? []);
    // Patterns, conditions, exports and make's own settings have no name to be reached by.
    const isGeneral = names.some((name) => /^(\.[A-Z]|SHELL$|PATH$|MAKEFLAGS$)/.test(name));
    return { names: isGeneral ? [] : names, text: block };
  });
}

function targetText(directory: string, target: string): string {
  const main = MAKEFILES.map((name) => read(directory, name)).find(Boolean) ?? "";
  const included = [...main.matchAll(/^-?include +(.+)/gm)].flatMap(([, names = ""]) =>
    names.split(/\s+/).map((name) => read(directory, name)),
  );
  const whole = [main, ...included].join("\n");
  return target ? reachedFrom([target], makeDefinitions(whole)) : whole;
}

/** Empty for a program that has no text in the project. */
export function sourceOf(subject: Subject, directory: string): string {
  if (subject.kind === "script") return scriptText(directory, subject.name);
  if (subject.kind === "target") return targetText(directory, subject.name);
  if (subject.kind === "file") return read(directory, subject.name);
  const files = TASK_FILES.get(subject.words[0] ?? "") ?? [];
  const folder = subject.rest[0] === "-C" ? (subject.rest[1] ?? "") : "";
  return files.map((name) => read(resolve(directory, folder), name)).join("");
}
