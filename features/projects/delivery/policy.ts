// The gate is read from a commit of main, never from the branch or from anybody's checkout.
import { prettifyError, z } from "zod";
import { WordedError } from "../../../core/ports/reason.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { git } from "../../../core/system/git.ts";

export const POLICY_FILE = ".spotter/delivery.json";

const text = z.string().regex(/\S/, "it is empty");
const reviewer = z.strictObject({
  profile: text.optional(),
  model: text.optional(),
  focus: text.optional(),
});
const schema = z.strictObject({
  checks: z.array(text).default([]),
  review: z.union([z.boolean(), reviewer]).default(true),
  approval: z.boolean().default(true),
  sensitive: z.array(text).default([]),
  release: text.optional(),
  rollback: text.optional(),
  timeout: text
    .refine((it) => (parseDuration(it) ?? 0) > 0, "write a duration, such as 10m or 2h")
    .default("1h"),
});

export type Policy = z.output<typeof schema>;

export async function parsePolicy(source: string): Promise<Policy> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: Parameters<typeof parse>[1] = [];
  const json = source.replace(/^\uFEFF/, "");
  const value = parse(json, errors, { allowTrailingComma: true });
  const [error] = errors;
  const refuse = (fault: string, faultZh = fault): Error =>
    new WordedError({
      reason: `${POLICY_FILE} on the main branch must be mended first. ${fault}`,
      reasonZh: `请先修正主分支上的 ${POLICY_FILE}。${faultZh}`,
    });
  if (error) {
    const line = json.slice(0, error.offset).split("\n").length;
    const fault = printParseErrorCode(error.error);
    throw refuse(`Line ${line}: ${fault}.`, `第 ${line} 行：${fault}。`);
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw refuse(`\n${prettifyError(parsed.error)}`);
  return parsed.data;
}

export async function hasPolicy(repository: string, commit: string): Promise<boolean> {
  return (await git(repository, ["ls-tree", commit, "--", POLICY_FILE])) !== "";
}

export async function readPolicy(repository: string, commit: string): Promise<Policy> {
  if (!(await hasPolicy(repository, commit))) return schema.parse({});
  return parsePolicy(await git(repository, ["cat-file", "blob", `${commit}:${POLICY_FILE}`]));
}

export function commandsOf({ checks, release, rollback }: Policy): string[] {
  return [...checks, release, rollback].filter((line) => line !== undefined);
}
