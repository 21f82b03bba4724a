// What counts as a secret: by its shape, by the name that it is given, and by the file that holds
// it. Every pattern starts at a fixed word or a boundary and cannot backtrack far, so time grows in
// step with the text.
import { foldName, spellingsOf } from "./paths.ts";

export const HIDDEN = "[secret]";

/** The second boundary is an escaped line break, as in JSON. */
const prefixed = (...patterns: RegExp[]): RegExp =>
  new RegExp(`(?:(?<![\\w-])|(?<=\\\\[nrt]))(?:${patterns.map((it) => it.source).join("|")})`);

/** By what a person would call it. A match is the secret alone, so that masked JSON stays JSON. */
export const SECRET_SHAPES: Readonly<Record<string, RegExp>> = {
  // A key that is cut off counts as far as it goes.
  "private key":
    /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr])+(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): [\w,-]+))+(?:(?:[\sA-Za-z0-9+/=]|\\[nr]){0,40}-----END [A-Z ]{0,40}-----)?/,
  "API key": prefixed(
    /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}/,
    /sk-[A-Za-z0-9]{32,}/,
    /sk-(?=[\w-]{0,80}\d)(?=[\w-]{0,80}\w{16})[\w-]{20,}/,
    /[sr]k_(?:live|test)_\w{16,}/,
  ),
  "GitHub token": prefixed(/gh[pousr]_[A-Za-z0-9]{30,}/, /github_pat_\w{30,}/),
  "access token": prefixed(/glpat-[\w-]{20,}/, /(?:npm|hf)_[A-Za-z0-9]{34,}/),
  "cloud key": prefixed(/(?:AKIA|ASIA)[A-Z0-9]{16}\b/, /AIza[\w-]{35}/, /LTAI[A-Za-z0-9]{12,}/),
  "Slack token": prefixed(
    /xox[abeprs]-\d[\w-]{9,}/,
    /(?<=hooks\.slack\.com\/services\/)[\w/]{30,}/,
  ),
  "bot token": /(?<!\d)\d{6,12}(?::|%3A)(?:AA[\w-]{30,}|[\w-]{35}(?![\w-]))/,
  "signed token": prefixed(/eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/),
  "bearer token": /(?<=\bBearer )(?=[\w.~+/-]{0,80}\d)[\w.~+/-]{24,}=*/,
  "password in an address": /(?<=:\/\/[\w.%+-]{0,64}:)(?![$<{*[])[^\s/@"\\]{3,128}(?=@[\w[])/,
};

const ANY_SHAPE = new RegExp(
  Object.values(SECRET_SHAPES)
    .map(({ source }) => source)
    .join("|"),
  "g",
);

export function maskShapes(text: string): string {
  return text.replace(ANY_SHAPE, HIDDEN);
}

const SECRET_WORD =
  /^(pass|pwd|pw|auth|dsn|salt|cookie|creds?|credentials?)$|(secret|token|passw(or)?d|passphrase|(api|app|access|secret|private)key)s?$|密码|密钥|口令|令牌/;
/** A name that ends in one of these says something about a secret, and does not hold it. */
const ABOUT_SECRET =
  /^(file|path|dir|sock|name|user(name)?|type|mode|method|length|count|limit|ttl|timeout|expiry|header|field|enabled|required|tokens)$/;

/** Whether a variable or a field is named like a secret: `SMTP_PASS`, `apiKey`, `TOKEN_WORK`. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/\p{L}+/gu);
  if (!words || name === "PWD" || ABOUT_SECRET.test(words.at(-1) ?? "")) return false;
  const isKey = words.lastIndexOf("key") > 0 && !words.includes("public");
  return isKey || words.some((word) => SECRET_WORD.test(word));
}

/** Names of files and folders that hold secrets, in any folder and any case. `*` is any text. */
const SECRET_FILES: readonly string[] = [
  ...[".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars"],
  ...["*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"],
  ...["id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".ssh", ".gnupg", ".aws", ".kube"],
  ...[".netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials"],
  ...["credentials.json", ".credentials.json", "service-account*.json", "client_secret*.json"],
  ...["secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml", ".secrets"],
  ...["*.tfvars", "*.tfstate", "*.tfstate.backup"],
];
/** Templates and public halves, which are there to be read. */
const NO_SECRET = /[._-](example|sample|template|dist|pub)$/;
const SECRET_FILE = new RegExp(
  `^(${SECRET_FILES.map((it) => it.replaceAll(".", "\\.").replaceAll("*", ".*")).join("|")})~?$`,
  "s",
);

/** By the names in the path alone: for a path in a diff, or on another machine. */
export function isSecretFileName(path: string): boolean {
  return foldName(path)
    .split("/")
    .some((name) => SECRET_FILE.test(name) && !NO_SECRET.test(name));
}

/** For an absolute path on this machine: also if it is a link to such a file. */
export function isSecretFile(path: string): boolean {
  return spellingsOf(path).some(isSecretFileName);
}
