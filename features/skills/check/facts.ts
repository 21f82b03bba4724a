// A fact may carry the command that verifies it: `Port 8443 <!-- verify: cat port.txt -->`.
// Anyone can write such a comment, so a command runs only after an owner approved its exact text.
import type { Kernel, Records } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { escapeRegExp } from "../../../core/system/patterns.ts";
import { runProgram } from "../../../core/system/process.ts";
import { digest, type Finding, finding } from "./finding.ts";
import type { Note } from "./notes.ts";
import type { Comparison } from "./statements.ts";
import type { Phrases } from "./wording.ts";

export interface Fact {
  /** Names its command in this workspace. */
  key: string;
  path: string;
  line: number;
  claim: string;
  command: string;
}

export interface Verifying {
  workspace: string;
  /** Without Spotter's secrets. */
  environment: Record<string, string | undefined>;
  approvals?: Records<boolean>;
  timeoutMs?: number;
  mask(text: string): string;
}

const VERIFY = /^(?<claim>.*?)<!--\s*verify:(?<command>(?:(?!<!--).)+?)-->/i;

/** By `Fact.key`: true if an owner approved the command, false if they declined. */
export function factApprovals(kernel: Pick<Kernel, "records">): Records<boolean> {
  return kernel.records("check.commands");
}

export function factsIn(workspace: string, notes: Note[]): Fact[] {
  return notes
    .filter(({ kind }) => kind !== "skill")
    .flatMap(({ path, lines }) =>
      lines.flatMap((text, index) => {
        const { claim = "", command = "" } = VERIFY.exec(text)?.groups ?? {};
        const isQuoted = claim.split("`").length % 2 === 0;
        if (!command.trim() || isQuoted) return [];
        return {
          key: digest(workspace, command.trim()),
          path,
          line: index + 1,
          claim: claim.replace(/^\s*[-*+]\s/, "").trim(),
          command: command.trim(),
        };
      }),
    );
}

/** As a whole value: 80 is not in 8080, nor 20.1 in 20.11. */
function states(claim: string, value: string): boolean {
  const plain = (text: string): string => text.normalize("NFKC").replace(/\s+/g, " ");
  const pattern = escapeRegExp(plain(value));
  const [before, after] = [/^\d/.test(value) ? "\\d\\.?" : "[a-z\\d]", "[a-z\\d]|\\.\\d"];
  return new RegExp(`(?<!${before})${pattern}(?!${after})`, "i").test(plain(claim));
}

async function contradiction(
  { claim, command }: Fact,
  { workspace, environment, mask, timeoutMs = 10_000 }: Verifying,
  words: Phrases,
): Promise<string | undefined> {
  const options = { cwd: workspace, env: environment, timeoutMs, mostBytes: 100_000 };
  const { timedOut, exitCode, stdout, stderr } = await runProgram(
    ["/bin/sh", "-c", command],
    options,
  );
  if (timedOut) return words.timedOut;
  if (exitCode !== 0) return words.exited(exitCode, excerpt(mask(stderr || stdout), 80));
  const value = stdout.trim();
  return !value || states(claim, value) ? undefined : words.printed(excerpt(mask(value), 80));
}

export function findUnapprovedFacts(
  facts: Fact[],
  { approvals, mask }: Verifying,
  words: Phrases,
): Finding[] {
  return facts
    .filter(({ key }) => approvals?.get(key) === undefined)
    .map((it) =>
      finding("fact-unapproved", it, it.key, words.unapproved(excerpt(mask(it.claim), 80))),
    );
}

export async function compareFacts(
  facts: Fact[],
  verifying: Verifying,
  words: Phrases,
): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const fact of facts.filter(({ key }) => verifying.approvals?.get(key))) {
    const { path, line, key } = fact;
    const claim = excerpt(verifying.mask(fact.claim), 80);
    const cause = await contradiction(fact, verifying, words);
    const fault = cause
      ? finding("fact-wrong", fact, key, words.fact(claim, cause, path))
      : undefined;
    comparisons.push({ path, line, fault });
  }
  return comparisons;
}
