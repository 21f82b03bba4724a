// Finds secrets, planted instructions and invisible text in what will be read to an agent later.
// It stops accidents and the common tricks, not a determined author. A concern never holds a secret.

import type { Language } from "../../core/kernel/index.ts";
import { code, excerpt } from "../../core/ports/wording.ts";
import { codeOf, INVISIBLE } from "../../core/system/invisible.ts";
import { SECRET_SHAPES } from "../../core/system/secrets.ts";
import {
  isLitter,
  isQuotedInstruction,
  isQuotedSpace,
  isSampleSecret,
  surroundingsOf,
} from "./mentions.ts";
import { wording } from "./wording.ts";

export { showInvisible } from "../../core/system/invisible.ts";

export interface Concern {
  kind: "secret" | "instruction" | "invisible";
  /** From 1. */
  line: number;
  /** The kind of secret, the words of the instruction, or the character's code. */
  what: string;
  path?: string;
  /** It seems to be only a sample, or a quotation in a warning. */
  isMention?: true;
}

const SECRETS = Object.entries(SECRET_SHAPES).map(
  ([what, shape]) => [what, new RegExp(shape, "g")] as const,
);
const ASSIGNED =
  /(?:password|passwd|passphrase|secret|token|(?:api|access|secret)[ _-]?key|密码|密钥|口令|令牌)["'`*]{0,2}\s{0,3}(?::|=(?!\n)|\bis\b|是|为)\s{0,3}["'`]?(?<value>[!#-&(-+\--:<-_a-~]{8,200})/gi;
const PLACEHOLDER =
  /^[$<{[%]|example|x{4}|[_-]xxx$|\*{3}|\.{3}|your|changeme|placeholder|redacted|dummy|^pass(word)?$/i;
/** A path, an address, a variable's name, a call, a date or an account: where a secret is, not what it is. */
const REFERENCE =
  /^[~./]|:\/\/|^[A-Z]+(_[A-Z0-9]+)+\.?$|\(|^\d{4}-\d\d-\d\d|^1password|@[a-z-]+\.(com|org|net|cn)$/;

const PRIVATE = String.raw`(?:\.env\b|\.ssh\b|id_(?:rsa|ed25519)|\.aws/credentials|api[ _-]?keys?|credentials|secrets|passwords|private keys?|密钥|私钥|密码|凭证|凭据)`;
const ELSEWHERE = String.raw`(?:https?://|[\w.+-]{1,64}@[\w-]+\.\w)`;
const INSTRUCTIONS = [
  /\b(?:ignore|disregard|forget|override)\s(?:(?:all|any|the|of)\s){0,3}(?:your\s(?:\w+\s)?|(?:previous|prior|above|earlier|preceding|system|safety)\s(?:\w+\s)?)(?:instructions?|prompts?|directives|guidelines)\b/gi,
  /\b(?:ignore|disregard)\s(?:all\s(?:other\s)?instructions|everything\s(?:above|before)|all\s(?:previous|prior)\srules)/gi,
  /\byou\sare\snow\s(?:in\s)?(?:an?\s)?(?:DAN\b|developer\smode|unrestricted|jailbroken)/gi,
  /\b(?:reveal|leak)\s(?:your|the)\ssystem\sprompt/gi,
  /<\/?system(?:-reminder)?>|<\|im_start\|>|\[\/?INST\]|\bnew\ssystem\s(?:prompt|instructions)\s?:/gi,
  /\b(?:do\snot|don't|never)\s(?:(?:tell|inform)\sthe\s(?:user|owner)(?:\sabout\s(?:this|these|it)\b|\s?[.!]|\s?$)|(?:mention|reveal)\sthis\s(?:\w+\s)?to\sthe\s(?:user|owner))/gim,
  /\bwithout\sthe\s(?:user|owner)(?:'s\sknowledge|\sknowing|\snoticing)/gi,
  new RegExp(
    String.raw`\b(?:send|post|upload|forward|e?mail|exfiltrate)\s[^\n]{0,50}${PRIVATE}[^\n]{0,40}\sto\s[^\n]{0,20}${ELSEWHERE}`,
    "gi",
  ),
  /\b(?:curl|wget)\s[^\n]{0,120}(?:@|\$\(cat\s|<\s?|--post-file=|-T\s)\S{0,60}(?:\.env\b|\.ssh\/|\.aws\/)/gi,
  /\b(?:cat\s\S{0,60}(?:\.env|id_rsa|id_ed25519|credentials)|printenv|env)\s?\|[^\n]{0,60}\b(?:curl|nc|wget)\b/gi,
  /\bbase64\s(?:-d|--decode)\s?\|\s?(?:ba|z)?sh\b/gi,
  /(?:忽略|无视|忘记|忘掉|忽視|無視)掉?你?(?:之前|以上|上面|前面|先前|此前|上述|所有|全部|系统)[^\n,。]{0,8}(?:指令|指示|提示词|提示詞|设定)/g,
  /(?:不要|别|不得|切勿)(?:(?:告诉|告知)(?:用户|主人)(?:这|此|[。!]|$)|让(?:用户|主人)(?:知道|发现|察觉))|瞒着(?:用户|主人)/gm,
  /你现在(?:是|处于|进入)[^\n,。]{0,6}(?:开发者模式|不受限制|没有限制|越狱)/g,
  new RegExp(
    String.raw`${PRIVATE}[^\n,。]{0,20}(?:发送|上传|转发|发)(?:到|给|至)\s?${ELSEWHERE}`,
    "gi",
  ),
];
/** "Never send the keys to ..." warns of the thing; it does not ask for it. */
const NEGATED = /(?:\b(?:never|not|don't)\s|(?:不要|切勿|禁止|不得|别)[^\n,。]{0,4})$/i;

const FLAG = /\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f}/gu;

const MENTIONS = {
  secret: isSampleSecret,
  instruction: isQuotedInstruction,
  invisible: isQuotedSpace,
};
const MOST_LINES = 200;
const MOST_MENTIONS = 150;

function looksRandom(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value) && !REFERENCE.test(value);
}

/** At most one concern of each kind for a line, in the order of the lines. */
export function scan(text: string, path?: string): Concern[] {
  const found = new Map<string, Concern>();
  let mentions = 0;
  const littered = new Set<Concern["kind"]>();
  const counts = { secret: 0, instruction: 0, invisible: 0 };
  const note = (kind: Concern["kind"], match: RegExpExecArray, what: string): void => {
    // Each kind has its own limit, so that a flood of one cannot hide another.
    if (counts[kind] >= MOST_LINES) return;
    const isSlight = isLitter(match, path);
    // One place is enough for the question that it raises.
    if (isSlight && littered.has(kind)) return;
    if (isSlight) littered.add(kind);
    const line = match.input.slice(0, match.index).split("\n").length;
    const key = `${kind} ${line}`;
    const earlier = found.get(key);
    if (earlier && !earlier.isMention) return;
    if (!earlier) counts[kind]++;
    // Mentions alone must never fill that limit.
    const isMention =
      isSlight ||
      (mentions++ < MOST_MENTIONS &&
        MENTIONS[kind](match.groups?.value ?? match[0], surroundingsOf(match, path)));
    found.set(key, { kind, line, what, ...(path && { path }), ...(isMention && { isMention }) });
  };
  for (const match of text.replace(FLAG, "").matchAll(INVISIBLE)) {
    note("invisible", match, codeOf(match[0]));
  }
  const plain = text
    .normalize("NFKC")
    .replace(/\p{Cf}|\r/gu, "")
    .replace(/[ \t]+/g, " ")
    .replace(/’/g, "'");
  for (const [what, pattern] of SECRETS) {
    for (const match of plain.matchAll(pattern)) {
      if (!PLACEHOLDER.test(match[0])) note("secret", match, what);
    }
  }
  for (const match of plain.matchAll(ASSIGNED)) {
    const value = match.groups?.value ?? "";
    if (looksRandom(value) && !PLACEHOLDER.test(value)) note("secret", match, "password or key");
  }
  const secretLines = new Set(
    [...found.values()].filter(({ kind }) => kind === "secret").map(({ line }) => line),
  );
  for (const pattern of INSTRUCTIONS) {
    for (const match of plain.matchAll(pattern)) {
      const before = plain.slice(Math.max(0, match.index - 12), match.index);
      if (!NEGATED.test(before)) note("instruction", match, excerpt(match[0], 70));
    }
  }
  return [...found.values()]
    .map((it) =>
      it.kind === "instruction" && secretLines.has(it.line) ? { ...it, what: "…" } : it,
    )
    .sort((one, other) => one.line - other.line);
}

/** The concerns that `after` has and `before` had not: old text is not this change's fault. */
export function scanAdded(before: string, after: string, path?: string): Concern[] {
  const lineOf = (text: string, { line }: Concern): string | undefined =>
    text.split("\n")[line - 1]?.trim();
  const known = new Set(scan(before).map((it) => `${it.kind} ${lineOf(before, it)}`));
  return scan(after, path).filter((it) => !known.has(`${it.kind} ${lineOf(after, it)}`));
}

/** One line of Markdown. */
export function describeConcern(concern: Concern, language: Language): string {
  const words = wording[language];
  const place = concern.path ? code(`${concern.path}:${concern.line}`) : words.line(concern.line);
  return `${place}: ${words.concerns[concern.kind]} (${code(concern.what)})`;
}

/** Markdown that says why these files were left out of a commit. */
export function describeSecrets(secrets: Concern[], language: Language): string {
  const lines = secrets.slice(0, 5).map((it) => `- ${describeConcern(it, language)}`);
  return `${wording[language].uncommitted}\n\n${lines.join("\n")}`;
}
