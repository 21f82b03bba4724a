// Runs a target that only looks. It is ended at its time limit, so `tail -f` may serve as logs.
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Place } from "../../../core/ports/place.ts";

export interface Probed {
  outcome: "passed" | "failed" | "late" | "broken";
  /** The end of what it printed, without make's own remarks on the exit code. */
  output: string;
}

const KEPT = 64_000;
/** What the target started may hold its output open for ever. */
const LAST_WORDS_MS = 200;
const RECIPE_FAILED = /^g?make(\[\d+\])?: \*\*\* \[.*$/gm;

export async function probe(
  place: Place,
  { target, ...launch }: { target: string; directory: string; env: Record<string, string> },
  limitMs: number,
): Promise<Probed> {
  const args = ["-s", "--no-print-directory", target];
  const child = place.launch({ ...launch, program: "make", args });
  child.stdin.on("error", () => {}).end(); // It need not read its input.
  let text = "";
  const closed = [child.stdout, child.stderr].map((stream) => {
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      text = (text + chunk).slice(-KEPT);
    });
    return new Promise((resolve) => stream.once("close", resolve).once("end", resolve));
  });
  const exit = await Promise.race([child.exited, sleep(limitMs, undefined, { ref: false })]);
  if (exit) await Promise.race([Promise.all(closed), sleep(LAST_WORDS_MS)]);
  else void child.end();
  const said = stripVTControlCharacters(exit?.error ?? text).toWellFormed();
  const output = said.replace(RECIPE_FAILED, "").trim();
  if (!exit || exit.code === 0) return { outcome: exit ? "passed" : "late", output };
  return { outcome: said.search(RECIPE_FAILED) >= 0 ? "failed" : "broken", output };
}
