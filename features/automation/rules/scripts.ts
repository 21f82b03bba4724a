// The files that rules execute. They run later with nobody asked, so no run changes them unasked.
import { statSync } from "node:fs";
import { resolvePath } from "../../../core/system/paths.ts";
import { innermost, programOf } from "../../runs/index.ts";
import type { ActiveRules } from "./active.ts";
import { commandsOf } from "./schema.ts";

/** A word that names a script, though there may be none yet. */
const SCRIPT = /^\.\/|\.(sh|bash|py|[cm]?js|ts|rb|pl|php)$/;

function isScript(word: string, path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return SCRIPT.test(word); // It is missing, or no file's name at all.
  }
}

/** Where output goes is not executed, so a redirection's target is none of them. */
export function scriptsIn(line: string, start: string): string[] {
  let directory = start;
  return innermost(line).flatMap((command) => {
    const { words, reads } = command;
    if (words[0] === "cd") directory = resolvePath(directory, words[1] ?? "~");
    const manifest = /^(npm|pnpm|yarn|bun)$/.test(programOf(command)) ? ["package.json"] : [];
    return [...words, ...reads, ...manifest].flatMap((word) => {
      const path = resolvePath(directory, word);
      return isScript(word, path) ? path : [];
    });
  });
}

export function scriptsOf(active: ActiveRules): string[] {
  return active
    .all()
    .flatMap((rule) =>
      commandsOf(rule).flatMap((line) => scriptsIn(line, active.directoryOf(rule.project ?? "."))),
    );
}
