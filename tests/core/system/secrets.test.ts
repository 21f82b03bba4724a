import { expect, test } from "vitest";
import { isSecretFileName, isSecretName } from "../../../core/system/secrets.ts";

test("a secret is known by the words of its name", () => {
  const secret =
    "SMTP_PASS STRIPE_APIKEY GITHUB_TOKEN_WORK apiKey db.password MYSQL_PWD 数据库密码";
  const plain = "PWD key PASSPORT TOKEN_FILE MAX_TOKENS PUBLIC_KEY SSH_AUTH_SOCK author KEYBOARD";
  expect(secret.split(" ").filter((name) => !isSecretName(name))).toEqual([]);
  expect(plain.split(" ").filter(isSecretName)).toEqual([]);
});

test("a file of secrets is known in any folder and any case, and its template is none", () => {
  const secret = ".ENV a/.env.local prod.env .env~ tls/Site.PEM .ssh/config id_ed25519 .npmrc";
  const plain = ".env.example id_rsa.pub environment.ts keys.ts a.envy";
  expect(secret.split(" ").filter((name) => !isSecretFileName(name))).toEqual([]);
  expect(plain.split(" ").filter(isSecretFileName)).toEqual([]);
});
