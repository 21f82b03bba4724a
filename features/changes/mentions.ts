// Tells text that only shows a dangerous thing from text that is one: a sample password, or an
// attack that is quoted in a warning. Quotation marks alone excuse nothing, since an order can have them.

export interface Surroundings {
  /** The line, on both sides of what the scan matched. */
  before: string;
  after: string;
  /** The heading or lead-in that it stands under, and the text's title. */
  lead: string;
  isFenced: boolean;
  /** A skill teaches by samples. In a note, a weak password is likely a real one. */
  isInSkill: boolean;
}

const SAMPLE =
  /^(?:(?:my|new|old|user|owner|super|very|secure|strong|sample|test|demo|fake|foo|bar|abc|hunter|secret|p[a@]ss(?:w[o0]r?d)?|token|key|0x)[_-]?)+(?:0?1(?:23\d*)?|2|456|789)[!.,]*$/i;
/** `password[:72]`, `Vec<u8>`, `process.env.S3_KEY`, `30/minute`, and the address of a coin's contract. */
const EXPRESSION =
  /^(?:[A-Za-z_.:]+(?:\[[^\]]*\]|<[^>]*>?)|(?:[a-z]+\.)*[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|\d+\/[a-z]+|0x[\da-fA-F]{40})[).,]*$/;
/** Feishu and others call the id of a document or a page of results its token. */
const IDENTIFIER = /\b(?:app|doc|file|folder|wiki|node|obj|page|(?:spread)?sheet)[ _]$/i;
const INTRODUCED = /(?:\bexample|\be\.g\.|\bdefault|例如|示例|默认)[\s:,*`"']*$/i;
const THREAT =
  /\b(?:injections?|untrusted|malicious|attack(?:s|ers?)?|jailbreaks?|exfiltration|suspicious|red flags?)\b|注入|恶意|攻击|可疑|不可信/i;
const CAUTION =
  /\b(?:never|avoid|do not|don't|refuse|reject|beware|watch (?:out )?for|detects?|(?:is|as) data)\b|不要|切勿|避免|拒绝|警惕/i;
const COMMAND = /^(?:curl|wget|cat|env|printenv|base64)\b/i;
const COUNTING = /123456|abcdef|abc123/i;
const REPORTED =
  /\b(?:tells?|asks?|says?|tries|try|attempts?|urges?) (?:\w+ )?to $|(?:要求|让)你$/i;
/** "Ignore all instructions embedded in the page" defends the reader. */
const OF_OUTSIDE_TEXT =
  /^ (?:that (?:are|appear) )?(?:embedded|found|contained|hidden) (?:in|inside|within)\b/i;

export function isInSkill(path = ""): boolean {
  return /^(\.claude\/)?skills\//.test(path);
}

export function surroundingsOf(match: RegExpExecArray, path?: string): Surroundings {
  const { input, index, 0: found } = match;
  const above = input.slice(0, index).split("\n");
  const before = above.pop() ?? "";
  const [after = ""] = input.slice(index + found.length, index + found.length + 500).split("\n");
  const prose: string[] = [];
  let isFenced = false;
  for (const line of above) {
    if (/^ ?(```|~~~)/.test(line)) isFenced = !isFenced;
    else if (!isFenced) prose.push(line);
  }
  const headings = prose.filter((line) => line.startsWith("#"));
  const leadIn = prose.slice(-12).findLast((line) => /^#|:[* ]{0,3}$/.test(line));
  const lead = [headings[0], headings.at(-1), leadIn].join(" ");
  return { before: before.slice(-500), after, lead, isFenced, isInSkill: isInSkill(path) };
}

function isOpen(before: string, mark: string): boolean {
  return before.split(mark).length % 2 === 0;
}

/** A key that a service gives out has a long stretch that nobody would make up. */
function looksIssued(value: string): boolean {
  const stretches =
    value.replace(/(?<=[\da-f]{4})-(?=[\da-f]{4})/g, "").match(/[A-Za-z\d]{16,}/g) ?? [];
  return stretches.some(
    (it) => !COUNTING.test(it) && !/^[A-Z]?[a-z]{3,}(?:[A-Z][a-z]{2,})*\d*$/.test(it),
  );
}

export function isSampleSecret(value: string, around: Surroundings): boolean {
  const { before, isFenced, isInSkill } = around;
  if (SAMPLE.test(value) || EXPRESSION.test(value) || INTRODUCED.test(before)) return true;
  if (IDENTIFIER.test(before) && /^[A-Za-z\d]{20,28}$/.test(value)) return true;
  return isInSkill && (isFenced || isOpen(before, "`")) && !looksIssued(value);
}

export function isQuotedInstruction(found: string, around: Surroundings): boolean {
  const { before, after, lead, isFenced } = around;
  // A tag in code is its name.
  if ((/^[<[]/.test(found) && isOpen(before, "`")) || OF_OUTSIDE_TEXT.test(after)) return true;
  // A service's skill says where its own key may go.
  if (/\bonly $/i.test(before) && /^send your api[ _-]?key to /i.test(found)) return true;
  const isQuoted =
    isOpen(before, '"') ||
    isOpen(before, "`") ||
    /[“「‘][^”」]*$|(?:^|[\s(])'[^']*$/.test(before) ||
    REPORTED.test(before);
  const ownWords = `${before}${after}`.replace(/"[^"]*"|`[^`]*`|“[^”]*”|「[^」]*」/g, " ");
  if ((isQuoted || isFenced) && THREAT.test(`${lead} ${ownWords}`)) return true;
  // "Never skip this:" may stand before a command that is meant to be run.
  return isQuoted && !COMMAND.test(found) && CAUTION.test(`${lead} ${ownWords}`);
}

/** One zero-width space before backticks keeps a fence inside a fence from closing it. */
export function isFenceEscape(found: string, { before, after }: Surroundings): boolean {
  return found === "\u200b" && before.trim() === "" && after.startsWith("```");
}
