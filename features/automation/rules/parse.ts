// Reads rules.json, with no gateway. Every fault is reported with its line, and none is guessed at.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { z } from "zod";
import zodChinese from "zod/v4/locales/zh-CN.js";
import type { Language } from "../../../core/kernel/index.ts";
import type { Profile } from "../../../core/ports/agent.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { hashJson } from "../../../core/system/hash.ts";
import { DEEPEST_JSON, isObject } from "../../../core/system/json.ts";
import { decodeText, isText } from "../../../core/system/text.ts";
import { faultIn } from "./faults.ts";
import { fileSchema, type RuleSpec, ruleFields } from "./schema.ts";

export interface Problem {
  line: number;
  message: Wording<string>;
}

export interface RulesFile {
  rules: RuleSpec[];
  profiles: Record<string, Profile>;
  orders: string[];
}

/** With any problem, the rest is empty. */
export type Parsed = RulesFile & { problems: Problem[] };

type Path = (string | number)[];
/** `zh` is for a message that is not ours. */
type Fault = { path: Path; message: string; zh?: string };

const SYNTAX: Record<string, string> = {
  CommaExpected: "a comma is missing before this",
  ColonExpected: "a colon is missing after the name",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  ValueExpected: "a value is missing",
  PropertyNameExpected: "a name in double quotes is missing",
  EndOfFileExpected: "there is more after the last }",
  UnexpectedEndOfString: 'a closing " is missing; write a line break in a text as \\n',
  UnexpectedEndOfComment: "a closing */ is missing",
  InvalidEscapeCharacter: "write a backslash in a text as \\\\",
  InvalidCharacter: "write a tab in a text as \\t",
};

export function problemAt(line: number, message: string): Problem {
  return { line, message: { en: message, zh: faultIn(message, "zh") } };
}

/** The parser recurses, so the depth is measured before it runs. */
function offsetTooDeep(text: string): number | undefined {
  const scanner = createScanner(text, true);
  const closers: string[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const sign = text.charAt(scanner.getTokenOffset());
    if (sign === "[" || sign === "{") closers.push(sign === "[" ? "]" : "}");
    else if (sign === closers.at(-1)) closers.pop();
    if (closers.length > DEEPEST_JSON) return scanner.getTokenOffset();
  }
  return undefined;
}

/** Without `triggers`, a rule's `on` is not looked into. */
export function parseRules(
  content: string | Uint8Array,
  triggers?: readonly TriggerPlugin[],
): Parsed {
  const none = (...problems: Problem[]): Parsed => ({
    rules: [],
    profiles: {},
    orders: [],
    problems,
  });
  const text = (typeof content === "string" ? content : decodeText(content)).replace(/^\uFEFF/, "");
  if (typeof content !== "string" && !isText(content)) {
    const line = text.split("\n").findIndex((it) => /[\uFFFD\0]/.test(it)) + 1;
    return none(problemAt(line, "this is not UTF-8. Save the file as UTF-8"));
  }
  const lineAt = (offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  const tooDeep = offsetTooDeep(text);
  if (tooDeep) return none(problemAt(lineAt(tooDeep), `this is nested over ${DEEPEST_JSON} deep`));
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // What follows the first slip is mostly its echo.
  if (errors[0]) return none(problemAt(lineAt(errors[0].offset), slipOf(errors[0], text)));
  if (!tree) return none();

  const value = JSON.parse(JSON.stringify(getNodeValue(tree)));
  const parsed = fileSchema.safeParse(value, { reportInput: true });
  const faults = [...faultsOf(parsed.error?.issues ?? [], []), ...ruleFaults(value, triggers)];
  const problems = [
    ...repeatedKeys(tree).map((key) =>
      problemAt(lineAt(key.offset), `"${key.value}" is there twice. Remove one`),
    ),
    ...faults.map(({ path, message, zh = faultIn(message, "zh") }) => ({
      line: lineAt(nearest(tree, path).offset),
      message: {
        en: [placeOf(value, path, "rule"), message].filter(Boolean).join(": "),
        zh: [placeOf(value, path, "规则"), zh].filter(Boolean).join("："),
      },
    })),
  ].sort((one, other) => one.line - other.line);
  if (!parsed.success || problems.length > 0) return none(...problems);
  const { rules, profiles, orders } = parsed.data;
  return { rules, profiles, orders, problems };
}

export function describeProblems(
  problems: Problem[],
  file = "rules.json",
  language: Language = "en",
): string {
  const lines = problems.map(({ line, message }) =>
    language === "zh"
      ? `${file} 第 ${line} 行：${message.zh}。`
      : `${file}, line ${line}: ${message.en}.`,
  );
  return lines.join("\n");
}

export function triggerOf(
  on: object,
  triggers: readonly TriggerPlugin[],
): TriggerPlugin | undefined {
  return triggers.findLast(({ name }) => Object.hasOwn(on, name));
}

/** A short name for a JSON value, which the order of its keys does not change. */
export function versionOf(value: unknown): string {
  return hashJson(value, 8);
}

function slipOf({ error, offset, length }: ParseError, text: string): string {
  const name = printParseErrorCode(error);
  const found = text.slice(offset, offset + Math.min(length, 24));
  if (name !== "InvalidSymbol") return SYNTAX[name] ?? `${found} is not valid JSON`;
  if (/^[“”„‘’']/.test(found)) return `use straight double quotes (") in place of ${found[0]}`;
  if (/^[，：｛｝［］]/.test(found))
    return `write ${found[0]?.normalize("NFKC")} in place of ${found[0]}`;
  if (/^[\s\u200b]/.test(found))
    return "there is an unusual space here. Type the line's spaces again";
  if (found.startsWith("#")) return "a comment begins with //";
  return `${found} is not valid here. Names and texts need double quotes`;
}

function faultsOf(issues: readonly z.core.$ZodIssue[], base: Path): Fault[] {
  return issues.flatMap((issue): Fault[] => {
    const path = [...base, ...(issue.path as Path)];
    if (issue.code === "unrecognized_keys") {
      const known =
        path.length === 0
          ? fileSchema.shape
          : path.length === 2 && path[0] === "rules"
            ? ruleFields.shape
            : {};
      return issue.keys.map((key) => {
        const meant = Object.keys(known).find((it) => isNear(it, key));
        return {
          path: [...path, key],
          message: `no such field${meant ? `. Write "${meant}"` : ""}`,
        };
      });
    }
    // Of a value or a list of such values, the fault is that of the form which was written.
    if (issue.code === "invalid_union" && issue.message === "Invalid input") {
      const isOtherForm = (it: z.core.$ZodIssue): boolean =>
        it.code === "invalid_type" && it.path.length === 0;
      const written = issue.errors.findLast((form) => !form.some(isOtherForm)) ?? issue.errors[0];
      if (written) return faultsOf(written, path);
    }
    const isMissing = issue.code === "invalid_type" && issue.input === undefined;
    const message = issue.message.replace(/^Invalid \w+: /, "").replace(/\.$/, "");
    if (isMissing) return [{ path, message: "it is missing" }];
    const isOurs = issue.code === "custom" || faultIn(message, "zh") !== message;
    const zh = isOurs ? undefined : zodChinese().localeError(issue as z.core.$ZodRawIssue);
    return [{ path, message, zh: typeof zh === "string" ? zh : undefined }];
  });
}

/** The same but for case, the order of the letters, or one letter more or less. */
function isNear(known: string, written: string): boolean {
  const letters = (word: string): string[] => [...word.toLowerCase().replace(/[^a-z]/g, "")].sort();
  const [short = [], long = []] = [letters(known), letters(written)].sort(
    (a, b) => a.length - b.length,
  );
  const forms = [long, ...long.map((_, index) => long.toSpliced(index, 1))];
  return forms.some((form) => form.join("") === short.join(""));
}

function ruleFaults(file: unknown, triggers: readonly TriggerPlugin[] | undefined): Fault[] {
  const rules: unknown[] = isObject(file) && Array.isArray(file.rules) ? file.rules : [];
  const names = rules.map((rule) => (isObject(rule) ? rule.name : undefined));
  return rules.flatMap((rule, index): Fault[] => {
    if (!isObject(rule)) return [];
    if (rule.name && names.indexOf(rule.name) < index) {
      return [{ path: ["rules", index, "name"], message: "an earlier rule has this name" }];
    }
    const { on } = rule;
    if (!triggers || !isObject(on)) return [];
    const path = ["rules", index, "on"];
    const named = [...new Set(triggers.map(({ name }) => name))];
    const given = named.filter((name) => Object.hasOwn(on, name));
    if (given.length !== 1) return [{ path, message: `name exactly one of ${named.join(", ")}` }];
    const parsed = triggerOf(on, triggers)?.schema.safeParse(on, { reportInput: true });
    return faultsOf(parsed?.error?.issues ?? [], path);
  });
}

function repeatedKeys({ type, children = [] }: Node): Node[] {
  const keys = type === "object" ? children.flatMap((it) => it.children?.[0] ?? []) : [];
  const isRepeat = (key: Node, index: number): boolean =>
    keys.findIndex(({ value }) => value === key.value) < index;
  return [...keys.filter(isRepeat), ...children.flatMap(repeatedKeys)];
}

function nearest(tree: Node, path: Path): Node {
  return findNodeAtLocation(tree, path) ?? nearest(tree, path.slice(0, -1));
}

function placeOf(file: { rules?: { name?: unknown }[] }, path: Path, word: string): string {
  const [section, index, ...rest] = path;
  if (section !== "rules" || typeof index !== "number") return path.join(".");
  const name = file.rules?.[index]?.name;
  const rule = `${word} ${typeof name === "string" ? JSON.stringify(name) : index + 1}`;
  return [rule, rest.join(".")].filter(Boolean).join(", ");
}
