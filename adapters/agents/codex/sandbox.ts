// Holds Codex's own sandbox to a run's scope, as a permission profile. With files hidden, Codex
// keeps even an approved command from them and from the network, so Spotter runs such a one itself.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import type { AgentSpec } from "../../../core/ports/agent.ts";
import type { Scope } from "../../../core/ports/scope.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { fill } from "../../../core/ports/wording.ts";
import { isInside } from "../../../core/system/paths.ts";
import ranOutside from "../prompts/ran-outside.md?raw";
import { scratchFor, withheldVariables } from "../sandbox.ts";

export interface UserConfig {
  sandbox_mode?: string | null;
  approval_policy?: unknown;
  default_permissions?: string | null;
}

const LONGEST_MS = 10 * 60_000;
const MOST_OUTPUT = 16_000;

/** Then each command is asked about, as it is without a sandbox. */
export function isStricter({
  sandbox_mode,
  approval_policy,
  default_permissions,
}: UserConfig): boolean {
  const isUsual = /^:(workspace|danger-full-access)$/.test(default_permissions ?? ":workspace");
  return sandbox_mode === "read-only" || approval_policy === "untrusted" || !isUsual;
}

/** Settings of a thread that uses the profile `spotter`. `programs` are Codex's own files. */
export function profileOf(
  spec: AgentSpec,
  { narrow, shown, hidden, writes, readOnly }: Scope,
  environment: Environment,
  programs: string[],
): Record<string, unknown> {
  const { folder, temporary, caches, variables } = scratchFor(spec, environment);
  // What is missing would appear as an empty file, and be committed.
  const entries = (access: string, paths: string[]): [string, string][] =>
    paths.filter(existsSync).map((path) => [path, access]);
  const seen = [...shown, ...writes];
  const filesystem = Object.fromEntries([
    [narrow ? ":minimal" : ":root", "read"],
    ...entries("read", narrow ? [folder, dirname(process.execPath), ...programs] : []),
    ...entries(
      "read",
      shown.filter((path) => !writes.some((root) => isInside(root, path))),
    ),
    // Unless it is named, Codex keeps .git read-only, and no commit can be made.
    ...entries("write", [...writes, ...writes.map((it) => `${it}/.git`), temporary, caches]),
    ...entries("read", readOnly),
    ...entries(
      "none",
      hidden.filter((it) => !narrow || seen.some((root) => isInside(root, it))),
    ),
  ]);
  const blank = withheldVariables(spec, environment).map((name) => [name, ""]);
  const set = [...blank, ...Object.entries({ ...variables, TMPDIR: temporary })]
    .filter(([name]) => /^\w+$/.test(name ?? ""))
    .map(([name, value]) => [`shell_environment_policy.set.${name}`, value]);
  return {
    "permissions.spotter": { filesystem, network: { enabled: false } },
    ...Object.fromEntries(set),
  };
}

/** Runs a line that was allowed to leave the sandbox, and gives what to tell the model. */
export async function runOutside(
  { place, env }: AgentSpec,
  { command, directory }: { command: string; directory: string },
  signal: AbortSignal,
): Promise<{ report: string; failed: boolean }> {
  const args = ["-c", `exec 2>&1\n${command}`];
  const child = place.launch({ program: "bash", args, directory, env });
  child.stdin.on("error", () => {}).end(); // It need not read its input.
  child.stderr.resume();
  const end = (): void => void child.end();
  const limit = setTimeout(end, LONGEST_MS);
  signal.addEventListener("abort", end);
  const [output, exit] = await Promise.all([text(child.stdout), child.exited]);
  clearTimeout(limit);
  signal.removeEventListener("abort", end);
  const ending = exit.error ?? exit.signal ?? `exit code ${exit.code}`;
  // As JSON, nothing in the output can pass for the person's words.
  const tail = JSON.stringify(output.slice(-MOST_OUTPUT)).replaceAll("<", "\\u003c");
  return { report: fill(ranOutside, { ending, output: tail }), failed: exit.code !== 0 };
}
