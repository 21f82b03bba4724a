// A folder declares its settings in a `settings.ts` that imports nothing heavy. The declarations
// are checked together at start, and the manual's table is generated from them.
import { joinReasons, type Reason, WordedError } from "./reason.ts";

/** Raw values by name, from the environment and the `.env` files. */
export type Environment = Readonly<Record<string, string | undefined>>;

export interface Setting<T> {
  about: string;
  /** What a valid value looks like, to finish the sentence "Set it to ...". */
  expects: string;
  /** The same in Chinese. Without it, the English is shown. */
  expectsZh?: string;
  fallback: T;
  /** Masked in chats and logs, and kept from the agent. */
  secret?: boolean;
  /** Gives `undefined` for text that is not valid. */
  parse(text: string): T | undefined;
}

export type Declarations = Record<string, Setting<unknown>>;
export type Values<D extends Declarations> = { [Name in keyof D]: D[Name]["fallback"] };

/** Settings that cannot be used. The message names each one and its fix; the exit code is 2. */
export class SettingsError extends WordedError {
  constructor(reason: string | Reason) {
    super(typeof reason === "string" ? { reason } : reason);
  }
}

/** Reads the declared settings. An empty value counts as unset. */
export function readSettings<D extends Declarations>(declared: D, from: Environment): Values<D> {
  const problems: Reason[] = [];
  const values = Object.entries(declared).map(([name, declaration]) => {
    const { parse, fallback, expects, expectsZh = expects, secret } = declaration;
    const text = from[name]?.trim();
    const value = text ? parse(text) : fallback;
    if (text && value === undefined) {
      problems.push({
        reason: `${name} ${secret ? "is not valid" : `is "${text}"`}. Set it to ${expects}.`,
        reasonZh: `${name} 的值${secret ? "" : `“${text}”`}无效，应为：${expectsZh}。`,
      });
    }
    return [name, value];
  });
  if (problems.length > 0) throw new SettingsError(joinReasons(problems));
  return Object.fromEntries(values) as Values<D>;
}

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

/** Reads `500ms`, `90s`, `5m`, `1.5h` or `2d` as milliseconds. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/i.exec(text) ?? [];
  const factor = MILLISECONDS[unit.toLowerCase()];
  return factor === undefined ? undefined : Number(amount) * factor;
}

function text<F extends string | undefined = undefined>(
  about: string,
  fallback?: F,
): Setting<string | F> {
  return { about, expects: "any text", fallback: fallback as F, parse: (value) => value };
}

function secret(about: string): Setting<string | undefined> {
  return { ...text(about), secret: true };
}

function choice<const C extends string, F extends C | undefined = undefined>(
  about: string,
  choices: readonly C[],
  fallback?: F,
): Setting<C | F> {
  const parse = (value: string): C | undefined => choices.find((it) => it === value.toLowerCase());
  const [expects, expectsZh] = [`one of ${choices.join(", ")}`, `${choices.join("、")} 之一`];
  return { about, expects, expectsZh, fallback: fallback as F, parse };
}

function flag(about: string, fallback: boolean): Setting<boolean> {
  const parse = (value: string): boolean | undefined => {
    if (/^(on|true|yes|1)$/i.test(value)) return true;
    return /^(off|false|no|0)$/i.test(value) ? false : undefined;
  };
  return { about, expects: "on or off", expectsZh: "on 或 off", fallback, parse };
}

function number<F extends number | undefined = undefined>(
  about: string,
  range: { min: number; max: number; whole?: boolean },
  fallback?: F,
): Setting<number | (F extends number ? number : undefined)> {
  const parse = (value: string): number | undefined => {
    const parsed = Number(value);
    const fits = parsed >= range.min && parsed <= range.max;
    return fits && (!range.whole || Number.isInteger(parsed)) ? parsed : undefined;
  };
  const expects = `a ${range.whole ? "whole " : ""}number from ${range.min} to ${range.max}`;
  const expectsZh = `${range.min} 到 ${range.max} 之间的${range.whole ? "整数" : "数字"}`;
  return {
    about,
    expects,
    expectsZh,
    fallback: fallback as F extends number ? number : undefined,
    parse,
  };
}

/** The value is in milliseconds. */
function duration(about: string, fallback: string): Setting<number> {
  const expects = `a duration with its unit, such as ${fallback}`;
  const expectsZh = `带单位的时长，如 ${fallback}`;
  return {
    about,
    expects,
    expectsZh,
    fallback: parseDuration(fallback) ?? 0,
    parse: parseDuration,
  };
}

/** Items between commas, semicolons or spaces, full-width ones included. */
function list(
  about: string,
  item?: { pattern: RegExp; expects: string; expectsZh?: string },
): Setting<string[]> {
  const parse = (value: string): string[] | undefined => {
    const items = value.split(/[\s,;，；、]+/).filter(Boolean);
    return items.every((it) => item?.pattern.test(it) ?? true) ? items : undefined;
  };
  return {
    about,
    expects: `${item?.expects ?? "names"}, separated by commas`,
    expectsZh: `${item?.expectsZh ?? item?.expects ?? "名称"}，用逗号分隔`,
    fallback: [],
    parse,
  };
}

function isWebAddress(value: string): boolean {
  return /^https?:\/\//i.test(value) && URL.canParse(value);
}

function url<F extends string | undefined = undefined>(
  about: string,
  fallback?: F,
): Setting<string | F> {
  const parse = (value: string): string | undefined =>
    isWebAddress(value) ? value.replace(/(?<!\/)\/+$/, "") : undefined;
  return {
    about,
    expects: "an http:// or https:// address",
    expectsZh: "http:// 或 https:// 地址",
    fallback: fallback as F,
    parse,
  };
}

/** A proxy's address, or `none`. Unset, HTTPS_PROXY and NO_PROXY decide. */
function proxy(about: string): Setting<string | undefined> {
  const parse = (value: string): string | undefined => {
    if (value.toLowerCase() === "none") return "none";
    return isWebAddress(value) ? value : undefined;
  };
  return {
    about,
    expects: "an http:// address, or none",
    expectsZh: "http:// 地址，或 none",
    fallback: undefined,
    parse,
  };
}

export const setting = { text, secret, choice, flag, number, duration, list, url, proxy };
