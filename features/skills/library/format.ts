// A skill in the Agent Skills format, with its example cases. Reading never throws on bad text:
// what is wrong comes back as problems, each of which names its fix. It is as lenient as Claude Code,
// which names a skill by its folder and sets no limit to a description.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import type { Language } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { isObject } from "../../../core/system/json.ts";
import { readText } from "../../memory/index.ts";
import { wording } from "./wording.ts";

export const CASES_FILE = "cases.yaml";
const MOST_CASES = 10;
const CASE_KEYS = ["name", "prompt", "contains", "lacks", "matches"];

/** Checks only look at the answer. None runs a command, which would be a way round approvals. */
export interface Case {
  name: string;
  prompt: string;
  contains: string[];
  lacks: string[];
  matches: string[];
}

export interface SkillText {
  /** As the front matter gives it. */
  name?: string;
  description: string;
  frontMatter: Record<string, unknown>;
  cases: Case[];
  problems: string[];
  /** The agent can read it, whatever its problems. */
  loads: boolean;
}

type Words = (typeof wording)["en"]["problems"];

/** Every value stays text, so that `name: 2048` and `contains: 1.10` mean what they say. */
async function parseYaml(text: string): Promise<{ value?: unknown; error?: string }> {
  const { parse } = await import("yaml");
  try {
    return {
      value: parse(text.replace(/\r\n?/g, "\n"), {
        schema: "failsafe",
        logLevel: "error",
        uniqueKeys: false,
      }),
    };
  } catch (error) {
    return { error: excerpt(reasonOf(error).split("\n")[0] ?? "", 120).replace(/:$/, "") };
  }
}

/** A value such as `Use when: asked` or `[a] [b]` is no YAML, and is taken as the text that it is. */
async function parseFrontMatter(head: string): ReturnType<typeof parseYaml> {
  const strict = await parseYaml(head);
  if (!strict.error) return strict;
  const quoted = head.replace(
    /^([\w-]+):[ \t]+([^\s"'|>].*(?:\n[ \t]+\S.*)*)/gm,
    (_, key, value) => `${key}: ${JSON.stringify(value.replace(/\s+/g, " "))}`,
  );
  const lenient = await parseYaml(quoted);
  return lenient.error ? strict : lenient;
}

function compiles(pattern: string): boolean {
  try {
    return new RegExp(pattern) instanceof RegExp;
  } catch {
    // The caller names the pattern.
    return false;
  }
}

/** The case, or what is wrong with it. */
function readCase(given: unknown, number: number, words: Words): Case | string {
  if (!isObject(given) || typeof given.prompt !== "string" || !given.prompt.trim()) {
    return words.casePrompt(number);
  }
  const unknown = Object.keys(given).find((key) => !CASE_KEYS.includes(key));
  if (unknown) return words.caseKey(number, unknown);
  const [contains = [], lacks = [], matches = []] = [
    given.contains,
    given.lacks,
    given.matches,
  ].map((value) => [value ?? []].flat());
  const all = [...contains, ...lacks, ...matches];
  if (all.length === 0 || all.some((it) => typeof it !== "string" || !it)) {
    return words.caseChecks(number);
  }
  const checks = { contains, lacks, matches } as Omit<Case, "name" | "prompt">;
  const broken = checks.matches.find((pattern) => !compiles(pattern));
  if (broken) return words.casePattern(number, broken);
  return { name: excerpt(String(given.name ?? given.prompt), 40), prompt: given.prompt, ...checks };
}

async function parseCases(text: string, words: Words): Promise<(Case | string)[]> {
  const { value, error } = await parseYaml(text);
  if (error) return [words.yaml(CASES_FILE, error)];
  if (!value) return [];
  if (!Array.isArray(value) || value.length > MOST_CASES) return [words.caseList(MOST_CASES)];
  return value.map((given, at) => readCase(given, at + 1, words));
}

export async function parseSkill(
  text: string | undefined,
  { cases = "", language }: { cases?: string; language: Language },
): Promise<SkillText> {
  const words = wording[language].problems;
  const unread = (problem: string): SkillText => ({
    description: "",
    frontMatter: {},
    cases: [],
    problems: [problem],
    loads: Boolean(text?.trim()),
  });
  if (text === undefined) return unread(words.noFile);
  const lines = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const [, head, body = ""] = /^---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|$)(.*)$/s.exec(lines) ?? [];
  if (head === undefined) return unread(words.noFrontMatter);
  const { value, error } = await parseFrontMatter(head);
  if (error) return unread(words.yaml("SKILL.md", error));
  if (!isObject(value)) return unread(words.noFrontMatter);
  const name = typeof value.name === "string" ? value.name : undefined;
  const description = typeof value.description === "string" ? value.description.trim() : "";
  const read = await parseCases(cases, words);
  const problems = [
    !description && words.description,
    !body.trim() && words.noBody,
    ...read,
  ].filter((it) => typeof it === "string" && it !== "") as string[];
  const valid = read.filter((it) => typeof it !== "string");
  return { name, description, frontMatter: value, cases: valid, problems, loads: true };
}

export async function readSkill(directory: string, language: Language): Promise<SkillText> {
  const file = join(directory, "SKILL.md");
  const [text, cases] = [readText(file), readText(join(directory, CASES_FILE))];
  // The agent reads every skill as UTF-8.
  const isMisread = text !== undefined && !isUtf8(readFileSync(file));
  const skill = await parseSkill(text, { cases, language });
  if (!isMisread) return skill;
  const problems = [...skill.problems, wording[language].problems.encoding];
  return { ...skill, problems, loads: false };
}

function fits(pattern: string, answer: string): boolean {
  try {
    const test = "new RegExp(pattern, 'im').test(answer)";
    return runInNewContext(test, { pattern, answer }, { timeout: 1000 });
  } catch {
    // A pattern that runs away fails its case, and does not hold up the gateway.
    return false;
  }
}

export function passes({ contains, lacks, matches }: Case, answer: string): boolean {
  const has = (text: string): boolean => answer.toLowerCase().includes(text.toLowerCase());
  return contains.every(has) && !lacks.some(has) && matches.every((it) => fits(it, answer));
}
