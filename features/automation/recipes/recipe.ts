// A recipe's file is Markdown: its fields and its rule in front matter, then its text for the agent.
// A value may fill any text of the rule but a shell line, which reads it from the environment.
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import type { Language } from "../../../core/kernel/index.ts";
import { fill } from "../../../core/ports/wording.ts";
import type { RuleSpec } from "../rules/schema.ts";
import { type Fault, wording } from "./wording.ts";

const about = z.strictObject({ en: z.string(), zh: z.string() });
const field = z.strictObject({
  about,
  /** Without one, the field must be given. */
  default: z.string().optional(),
  kind: z.enum(["text", "url", "urls", "project", "setting"]).default("text"),
});
const front = z.strictObject({
  about,
  fields: z.record(z.string(), field),
  /** It runs once when it is added, which also gives its gate a baseline. */
  runsAtOnce: z.boolean().default(false),
  rule: z.record(z.string(), z.unknown()),
});

export interface Recipe extends z.output<typeof front> {
  name: string;
  text: string;
}

export async function listRecipes(folder: string): Promise<Recipe[]> {
  const { parse } = await import("yaml");
  const files = (await readdir(folder)).filter((file) => file.endsWith(".md")).sort();
  return Promise.all(
    files.map(async (file) => {
      const source = await readFile(join(folder, file), "utf8");
      const [, head = "", text = ""] = /^---\r?\n(.*?)\r?\n---(.*)$/s.exec(source) ?? [];
      return { ...front.parse(parse(head)), name: basename(file, ".md"), text };
    }),
  );
}

/** Plain text. */
export function describeRecipe({ name, about, fields }: Recipe, language: Language): string {
  const lines = Object.entries(fields).map(
    ([key, it]) => `  ${key}=  ${it.about[language]}${it.default ? ` (${it.default})` : ""}`,
  );
  return [`${name}: ${about[language]}`, ...lines].join("\n");
}

/** Reads `field=value` words. A word without a field goes on the value before it. */
export function parseValues(words: string[], language: Language = "en"): Record<string, string> {
  const pairs: [string, string][] = [];
  for (const word of words) {
    const [, key, value = ""] = /^([a-z]+)[=＝](.*)$/s.exec(word) ?? [];
    const last = pairs.at(-1);
    if (key) pairs.push([key, value]);
    else if (last) last[1] += ` ${word}`;
    else throw new Error(wording[language].noName(word));
  }
  const unquoted = (value: string): string => value.trim().replace(/^["'“](.*)["'”]$/s, "$1");
  return Object.fromEntries(pairs.map(([key, value]) => [key, unquoted(value)]));
}

function faultOf({ kind }: z.output<typeof field>, value: string): Fault | undefined {
  const isUrl = (it: string): boolean => /^https?:\/\/\S+$/.test(it) && URL.canParse(it);
  if (kind === "url" && !isUrl(value)) return kind;
  if (kind === "urls" && !value.split(/\s+/).every(isUrl)) return kind;
  return kind === "setting" && !/^[A-Z][A-Z\d_]*$/.test(value) ? kind : undefined;
}

/** Throws, naming each field that is missing, unknown or wrong. */
export function ruleOf(
  recipe: Recipe,
  { name = recipe.name, ...given }: Record<string, string>,
  directoryOf: (project: string) => string,
  language: Language,
): RuleSpec {
  const unknown = Object.keys(given).filter((key) => !Object.hasOwn(recipe.fields, key));
  const words = wording[language];
  const faults = unknown.map(words.noField);
  const values: Record<string, string> = {};
  for (const [key, it] of Object.entries(recipe.fields)) {
    const value = given[key] || it.default;
    const fault = value && faultOf(it, value);
    if (fault || value === undefined) faults.push(`${key}: ${words.faults[fault || "missing"]}`);
    else values[key] = it.kind === "project" ? directoryOf(value) : value;
  }
  if (faults.length > 0)
    throw new Error(`${faults.join("\n")}\n\n${describeRecipe(recipe, language)}`);
  const all = { ...values, name, text: fill(recipe.text, values) };
  const rule = JSON.parse(JSON.stringify(recipe.rule), (key, value) =>
    typeof value === "string" && key !== "command" && key !== "gate" ? fill(value, all) : value,
  );
  return { name, about: recipe.about[language], ...rule };
}
