// `spotter check`. It reads the files and the ledger itself, so it works while the gateway is down.
import { existsSync } from "node:fs";
import { timezoneOf } from "../../adapters/host/home/settings.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { kernelOn, openDatabase } from "../../adapters/host/sqlite/index.ts";
import { ProjectList } from "../../features/projects/index.ts";
import { checkWording, runCheck, WEIGHTS } from "../../features/skills/index.ts";
import { allTriggers } from "../automation/triggers.ts";
import type { Context } from "../context.ts";
import { requireWorkspace, skillFoldersOf } from "./skills.ts";

export async function check(context: Context, options: { json?: boolean }): Promise<void> {
  const { home, environment, paint } = context;
  const workspace = skillFoldersOf(home);
  requireWorkspace(home);
  const database = existsSync(home.ledger)
    ? openDatabase(home.ledger, { readonly: true })
    : undefined;
  const kernel = database && kernelOn(database);
  const hasConsent = kernel?.records<boolean>("workspace.consent").get(home.workspace) === true;
  const { score, findings, coverage } = await runCheck({
    workspace,
    managed: !workspace.builtInSkills || hasConsent,
    rulesFile: home.rulesFile,
    projects: kernel && new ProjectList(kernel, home).all(),
    triggers: await allTriggers(context),
    kernel,
    environment: process.env,
    mask: createMask().mask,
    now: Date.now(),
    timezone: timezoneOf(environment),
    language: environment.SPOTTER_LANGUAGE === "zh" ? "zh" : "en",
  }).finally(() => database?.close());
  const lines = findings.map(({ kind, path, line, message }) => {
    const place = paint("bold", line ? `${path}:${line}` : path);
    return `${place}  ${message} ${paint("dim", `(${kind})`)}`;
  });
  const count = findings.length === 1 ? "1 finding" : `${findings.length || "no"} findings`;
  const summary = `${score}/10, ${count}; ${checkWording.en.coverage(coverage)}`;
  context.show(options, { score, ...coverage, findings }, [...lines, summary].join("\n"));
  if (findings.some(({ kind }) => WEIGHTS[kind] > 0)) process.exitCode = 1;
}
