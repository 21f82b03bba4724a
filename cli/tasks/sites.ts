// What the recipes fetch. curl does it, and so follows the user's proxy and certificate settings.
import { reasonOf } from "../../core/ports/log.ts";
import { excerpt, literal } from "../../core/ports/wording.ts";
import { escapeRegExp } from "../../core/system/patterns.ts";
import { runProgram } from "../../core/system/process.ts";
import type { Context } from "../context.ts";
import { linesOf, near } from "./page.ts";

const LARGEST = 10_000_000;
const LONGEST_PAGE = 20_000;

/** `headers` go in on stdin, where other users cannot see a key. */
async function curl(url: string, options: string[], headers = ""): Promise<string> {
  const always = ["-fsS", "--compressed", "--proto", "=http,https", "--globoff", "-H", "@-"];
  const command = ["curl", ...always, ...options, "--url", url];
  const result = await runProgram(command, { input: headers, mostBytes: LARGEST });
  if (!result.failed) return result.stdout;
  if (result.code === "ENOENT") throw new Error("curl is not installed.");
  throw new Error(result.printedTooMuch ? "It is over 10 MB." : result.stderr.trim());
}

/** Prints every part, and fails only if none could be had: one dead site must not end the rest. */
async function gather(
  context: Context,
  parts: [heading: string, text: Promise<string>][],
): Promise<void> {
  const results = await Promise.allSettled(parts.map(([, text]) => text));
  const texts = results.map(
    (it, at) =>
      `${parts[at]?.[0]}${it.status === "fulfilled" ? it.value : `⚠ ${reasonOf(it.reason)}`}`,
  );
  if (results.every(({ status }) => status === "rejected")) throw new Error(texts.join("\n"));
  context.print(texts.join("\n\n"));
}

export function read(context: Context, urls: string, options: { near?: string }): Promise<void> {
  async function page(url: string): Promise<string> {
    const all = linesOf(await curl(url, ["--location", "--max-time", "30"]));
    const lines = options.near ? near(all, options.near.split(",")) : all;
    if (lines.length > 0) return lines.join("\n").slice(0, LONGEST_PAGE).toWellFormed();
    const lacks = options.near ? `none of: ${options.near}` : "no text";
    throw new Error(`The page holds ${lacks}. It may need a browser to show its content.`);
  }
  const addresses = urls.trim().split(/\s+/);
  return gather(
    context,
    addresses.map((url) => [`== ${url}\n`, page(url)]),
  );
}

export function poll(
  context: Context,
  { api, models, question, product }: Record<"api" | "models" | "question" | "product", string>,
): Promise<void> {
  const name = new RegExp(`(?<![a-z\\d])${escapeRegExp(product)}(?![a-z\\d])`, "i");
  const key = context.environment.API_KEY;
  const headers = `Content-Type: application/json\n${key ? `Authorization: Bearer ${key}\n` : ""}`;
  async function ask(model: string): Promise<string> {
    const body = JSON.stringify({ model, messages: [{ role: "user", content: question }] });
    const url = `${api.replace(/(?<!\/)\/+$/, "")}/chat/completions`;
    const reply = await curl(url, ["--max-time", "180", "--data-raw", body], headers);
    const answer: unknown = JSON.parse(reply).choices?.[0]?.message?.content;
    if (typeof answer !== "string") throw new Error("Its reply holds no answer.");
    const line = answer.split(/\n|(?<=[.!?]\s|[。！？])/).find((it) => name.test(it));
    const mark = line ? `✅ ${literal(product)}` : `❌ ${literal(product)}`;
    return `${mark}\n> ${literal(excerpt((line ?? answer).replaceAll("**", ""), 300))}`;
  }
  const names = models.split(/[\s,]+/).filter(Boolean);
  context.print(`**${literal(question)}**\n`);
  return gather(
    context,
    names.map((model) => [`${literal(model)}: `, ask(model)]),
  );
}
