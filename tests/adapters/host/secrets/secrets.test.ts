import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createMask } from "../../../../adapters/host/secrets/index.ts";

const filler = (length) => "a1B2c3D4e5".repeat(9).slice(0, length);

test("a known secret is hidden as it is, in a URL and in JSON", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 3 }), (middle) => {
      const secret = `QZ${middle}ZQ`.padEnd(6, "Q");
      const { mask, add } = createMask();
      add(secret);
      const forms = [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)];
      expect(mask(forms.join(" | "))).toBe("[secret] | [secret] | [secret]");
    }),
  );
});

test.each([
  `sk-ant-api03-${filler(40)}`,
  `ghp_${filler(36)}`,
  `github_pat_${filler(60)}`,
  `xoxb-1${filler(30)}`,
  `AKIA${filler(16).toUpperCase()}`,
  `123456789:AA${filler(33)}`,
  `eyJ${filler(12)}.eyJ${filler(20)}.${filler(20)}`,
])("a token that looks like %s is hidden", (token) => {
  const { mask } = createMask();
  expect(mask(`KEY=${token}, then`)).toBe("KEY=[secret], then");
  expect(JSON.parse(mask(JSON.stringify(`one\n${token}`)))).toBe("one\n[secret]");
});

test("passwords in addresses and bearer tokens are hidden", () => {
  const { mask } = createMask();
  expect(mask("postgres://app:hunter2@db/shop")).toBe("postgres://app:[secret]@db/shop");
  expect(mask(`Authorization: Bearer t-${filler(30)}`)).toBe("Authorization: Bearer [secret]");
});

test("a private key is hidden, also when cut off, and the words after it stay", () => {
  const { mask } = createMask();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = privateKey.export({ type: "pkcs8", format: "pem" });
  expect(mask(`Here:\n${key}Done.`)).toBe("Here:\n[secret]\nDone.");
  expect(JSON.parse(mask(JSON.stringify(key)))).toBe("[secret]\n");
  expect(mask(`${key.slice(0, 120)}\n\nThat is all.`)).toBe("[secret]\n\nThat is all.");
});

test("ordinary text, hashes and UUIDs stay as they are", () => {
  const { mask, add } = createMask();
  add("");
  add("on");
  const text = [
    "commit 3f786850e387550fdab836ed7e6dc881de23001b on task-ant-colony-simulation-notes-for-later",
    "550e8400-e29b-41d4-a716-446655440000 at 12:30:45, https://example.com:8080/@me git@host:a/b",
    "It starts with -----BEGIN PRIVATE KEY----- and uses Bearer authentication. 部署完成",
    "postgres://app:$PASSWORD@db",
  ].join("\n");
  expect(mask(text)).toBe(text);
});

test.each([
  "eyJ",
  "eyJaaaaaaaa.a.",
  "1",
  "sk-",
  "://a:",
  "Bearer ",
  "-----BEGIN PRIVATE KEY----- ",
])("a megabyte of %j is got through unchanged", (piece) => {
  const text = piece.repeat(1_000_000 / piece.length);
  expect(createMask().mask(text) === text).toBe(true);
});
