// `spotter rules`. Checking and trying work on the file alone when there is no gateway.
import { existsSync, readFileSync } from "node:fs";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { timezoneOf } from "../../adapters/host/home/settings.ts";
import type { TriggerPlugin } from "../../core/ports/trigger.ts";
import { excerpt } from "../../core/ports/wording.ts";
import { resolvePath } from "../../core/system/paths.ts";
import { triggerText } from "../../features/automation/rules/controls.ts";
import { explain, nextTimes, type Verdict } from "../../features/automation/rules/explain.ts";
import {
  describeProblems,
  type Parsed,
  parseRules,
} from "../../features/automation/rules/parse.ts";
import { plainTimes } from "../../features/automation/rules/report.ts";
import { loadRule } from "../../features/automation/rules/rule.ts";
import { jsonSchemaOf } from "../../features/automation/rules/schema.ts";
import { type Context, UsageError } from "../context.ts";
import { table } from "../table.ts";
import { readPayload } from "./emit.ts";
import { allTriggers } from "./triggers.ts";

type Options = { json?: boolean };

function read(
  { home, environment }: Context,
  file: string | undefined,
  triggers: TriggerPlugin[],
): Parsed {
  const path = file ?? home.rulesFile;
  if (file && !existsSync(file)) throw new UsageError(`There is no file ${file}.`);
  const bytes = existsSync(path) ? readFileSync(path) : undefined;
  if (bytes?.length === 0) throw new Error(`${path} is empty. To have no rules, write {}.`);
  const parsed = parseRules(bytes ?? "", triggers);
  const language = environment.SPOTTER_LANGUAGE === "zh" ? "zh" : "en";
  if (parsed.problems.length > 0)
    throw new Error(describeProblems(parsed.problems, path, language));
  return parsed;
}

export async function check(
  context: Context,
  file: string | undefined,
  options: Options,
): Promise<void> {
  const triggers = await allTriggers(context);
  const { problems, ...parsed } = read(context, file, triggers);
  const usual = timezoneOf(context.environment);
  const rows = parsed.rules.map((spec) => {
    const rule = loadRule(spec, triggers);
    const zone = String(spec.on.timezone ?? usual);
    return [spec.name, triggerText(rule), plainTimes(nextTimes(rule, usual, Date.now(), 2), zone)];
  });
  context.show(options, parsed, `${table(rows)}\nValid. Rules: ${rows.length}.`.trim());
}

export async function test(
  context: Context,
  subject: string,
  options: Options & { type?: string },
): Promise<void> {
  const trial = { subject, type: options.type, payload: await readPayload(context) };
  const verdicts = await context.request<Verdict[]>("rules.test", trial).catch(async (error) => {
    if (!(error instanceof GatewayDown)) throw error;
    context.warn(
      "Spotter is not running, so pauses and built-in rules are left out, and a project's name is read as a folder.",
    );
    const triggers = await allTriggers(context);
    const rules = read(context, undefined, triggers).rules.map((spec) => loadRule(spec, triggers));
    return explain(
      rules,
      trial,
      {
        run: () => undefined,
        resting: ({ enabled }) =>
          enabled === false ? "it is switched off in rules.json" : undefined,
        trustOf: () => "owner",
        languageOf: () => "en",
        directoryOf: (project) =>
          project === "self" ? context.home.source : resolvePath(context.home.workspace, project),
        ownerChat: () => ({ channel: "", chat: "" }),
        audienceOf: () => "owner",
      },
      Date.now(),
    );
  });
  const told = verdicts.map(
    ({ rule, declined, action, text = "", directory, permissions, to = [] }) => {
      if (declined) return `${rule}: nothing, because ${declined}`;
      const rows = [
        [`  ${action}`, excerpt(text, 200)],
        ["  in", directory ?? ""],
        ["  permissions", permissions ?? ""],
        ["  result to", to.join(", ")],
      ];
      return `${rule}: would run\n${table(rows.filter(([, value]) => value))}`;
    },
  );
  context.show(options, verdicts, told.join("\n") || "No rule matches it.");
}

export async function schema(context: Context): Promise<void> {
  context.print(JSON.stringify(jsonSchemaOf(await allTriggers(context)), null, 2));
}
