import { expect, test } from "vitest";
import { foreignSignIns } from "../../../../adapters/agents/sign-ins.ts";
import { sortSecrets } from "../../../../adapters/host/secrets/environment.ts";
import { createMask } from "../../../../adapters/host/secrets/index.ts";

function sorted(fromFiles: Record<string, string>, inherited = {}) {
  const masking = createMask();
  const environment = { ...fromFiles, ...inherited };
  const { childEnvironment } = sortSecrets({ environment, fromFiles }, masking);
  return { names: Object.keys(childEnvironment), mask: masking.mask };
}

test("of .env, programs get the sign-in and the proxies, and its other secrets are masked", () => {
  const secrets = {
    SMTP_PASS: "hunter2",
    GITHUB_TOKEN_WORK: "not-of-a-known-shape",
    AWS_SECRET_ACCESS_KEY: "for-the-shop",
    HOOK: "https://example.com/a1b2c3d4e5f6a7b8c9",
  };
  const passed = { ANTHROPIC_API_KEY: "the-sign-in", https_proxy: "http://proxy:8080" };
  const plain = { DB_HOST: "db1.example.com", FEISHU_APP_ID: "cli_a1b2c3d4e5f6a7b8" };
  const DATABASE_URL = "postgres://app:s3cr3t-pw@db/shop";
  const { names, mask } = sorted({ ...secrets, ...passed, ...plain, DATABASE_URL }, { MINE: "1" });
  expect(names).toEqual([...Object.keys(passed), "MINE"]);
  for (const value of [...Object.values(secrets), "the-sign-in", "s3cr3t-pw"])
    expect(mask(value)).toBe("[secret]");
  for (const value of Object.values(plain)) expect(mask(value)).toBe(value);
});

test("a cloud's credentials are a sign-in where the model is served from it", () => {
  const files = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_SECRET_ACCESS_KEY: "a", AZURE_SECRET: "b" };
  expect(sorted(files).names).toEqual(["CLAUDE_CODE_USE_BEDROCK", "AWS_SECRET_ACCESS_KEY"]);
});

test("an agent does not get another vendor's key from .env", () => {
  const environment = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b", GEMINI_API_KEY: "c" };
  const inherited = { GEMINI_API_KEY: "c" };
  expect(foreignSignIns("claude", environment, inherited)).toEqual({ OPENAI_API_KEY: "" });
  expect(foreignSignIns("codex", environment, inherited)).toEqual({ ANTHROPIC_API_KEY: "" });
  expect(foreignSignIns("acp", environment, inherited)).toEqual({});
});
