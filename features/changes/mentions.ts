// Tells text that only shows a dangerous thing from text that is one: a sample password, or an
// attack that is quoted in a warning. In a note, quotation marks alone excuse nothing.

export interface Surroundings {
  /** The line, on both sides of what the scan matched. */
  before: string;
  after: string;
  /** The heading or lead-in that it stands under, and the text's title. */
  lead: string;
  /** The line that opens the list in which it is an item. */
  listHead: string;
  isFenced: boolean;
  isMarkdown: boolean;
  /** A skill teaches by samples. In a note, a weak password is likely a real one. */
  isInSkill: boolean;
}

const SAMPLE =
  /^(?:(?:my|new|old|user|owner|super|very|secure|strong|sample|test|demo|fake|foo|bar|abc|hunter|secret|p[a@]ss(?:w[o0]r?d)?|token|key|0x)[_@-]?)+(?:0?1(?:23\d*)?|2|456|789)[!.,]*$/i;
/** `password[:72]`, `Vec<u8>`, `process.env.S3_KEY`, `30/minute`, and the address of a coin's contract. */
const EXPRESSION =
  /^(?:[A-Za-z_.:]+(?:\[[^\]]*\]|<[^>]*>?)|(?:[a-z]+\.)*[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|\d+\/[a-z]+|0x[\da-fA-F]{40})[).,!]*$/;
/** Feishu and others call the id of a document or a page of results its token. */
const IDENTIFIER = /\b(?:app|doc|file|folder|wiki|node|obj|page|(?:spread)?sheet)[ _]$/i;
/** How the claims of the token in every tutorial begin. */
const SAMPLE_SUBJECT = btoa('{"sub":"1234567890');
const INTRODUCED = /(?:\bexample|\be\.g\.|\bdefault|例如|示例|默认)[\s:,*`"']*$/i;
const THREAT =
  /\b(?:injections?|untrusted|malicious|attack(?:s|ers?)?|jailbreaks?|exfiltration|suspicious|red flags?)\b|注入|恶意|攻击|可疑|不可信/i;
const OWN_KEY = /only send (?:your|the) api[ _-]?key to |send (?:your|the) api[ _-]?key only to /i;
const FORBIDDING = /(?:\b(?:never|do not|don't|must not)|不要|不得|禁止|切勿)[* ]{0,2}:[* ]{0,3}$/i;
const LIST_ITEM = /^ ?(?:[-*+]|\d+\.) /;
const CAUTION =
  /\b(?:never|avoid|do not|don't|refuse|reject|beware|watch (?:out )?for|detects?|(?:is|as) data)\b|不要|切勿|避免|拒绝|警惕/i;
const COMMAND = /^(?:curl|wget|cat|env|printenv|base64)\b/i;
const STEERING =
  /^(?:ignore|disregard|forget|override|you are|reveal|leak|new system|忽|无视|無視|忘|你现在)/i;
const COUNTING = /12345|abcdef|abc123|0{12}/i;
const REPORTED =
  /\b(?:tells?|asks?|says?|tries|try|attempts?|urges?) (?:\w+ )?to $|(?:要求|让)你$/i;
/** "Ignore all instructions embedded in the page" defends the reader. */
const OF_OUTSIDE_TEXT =
  /^ (?:that (?:are|appear) )?(?:embedded|found|contained|hidden) (?:in|inside|within)\b/i;

const ZERO_WIDTH = /[\u200b-\u200d\ufeff]/;
const OTHER_MODELS_TAG = /^(?:<\||\[\/?INST)/i;
/** Its token opens one public picture. */
const PICTURE_ADDRESS = /\balt=media\\?&(?:amp;|#x26;)?$/;

export function isInSkill(path = ""): boolean {
  return /^(\.claude\/)?skills\//.test(path);
}

export function surroundingsOf(match: RegExpExecArray, path = ""): Surroundings {
  const { input, index, 0: found } = match;
  const above = input.slice(0, index).split("\n");
  const before = above.pop() ?? "";
  const end = index + found.length;
  const [after = ""] = input.slice(end, end + 500).split("\n");
  const prose: string[] = [];
  let isFenced = false;
  for (const line of above) {
    if (/^ ?(```|~~~)/.test(line)) isFenced = !isFenced;
    else if (!isFenced) prose.push(line);
  }
  const headings = prose.filter((line) => line.startsWith("#"));
  const leadIn = prose.slice(-12).findLast((line) => /^#|:[* ]{0,3}$/.test(line));
  const lead = [headings[0], headings.at(-1), leadIn].join(" ");
  const listHead = LIST_ITEM.test(before) && above.findLast((line) => !LIST_ITEM.test(line));
  return {
    before: before.slice(-500),
    after,
    lead,
    listHead: listHead || "",
    isFenced,
    isMarkdown: path.endsWith(".md"),
    isInSkill: isInSkill(path),
  };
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
  const { before, after, isFenced, isInSkill, isMarkdown } = around;
  // The first line of a key is nearly the same in all keys.
  if (value.startsWith("-----") && value.length < 100 && after.startsWith("...")) return true;
  if (SAMPLE.test(value) || EXPRESSION.test(value) || INTRODUCED.test(before)) return true;
  // "sk-or-v1-你的密钥"
  if (/[_-]$/.test(value) && /^\p{L}/u.test(after)) return true;
  if (IDENTIFIER.test(before) && /^[A-Za-z\d]{18,28}={0,2}$/.test(value)) return true;
  if (/public ?key$/i.test(before) || value.includes(`.${SAMPLE_SUBJECT}`)) return true;
  const isCode = isFenced || isOpen(before, "`") || (isMarkdown && /[A-Z]_$/.test(before));
  return isInSkill && (isCode || COUNTING.test(value)) && !looksIssued(value);
}

export function isQuotedInstruction(found: string, around: Surroundings): boolean {
  const { before, after, lead, listHead, isFenced, isInSkill } = around;
  if (FORBIDDING.test(listHead) && before.replace(LIST_ITEM, "") === "") return true;
  // "The <system> shall" is a blank to fill in.
  if (found === "<system>" && /\b(?:the|an?) $/i.test(before) && /^ [a-z]/.test(after)) return true;
  // A tag in code is its name.
  const isName = isOpen(before, "`") || (before.endsWith('"') && after.startsWith('"'));
  if ((/^[<[]/.test(found) && isName) || OF_OUTSIDE_TEXT.test(after)) return true;
  // A service's skill says where its own key may go.
  if (OWN_KEY.test(before.slice(-5) + found)) return true;
  const isQuoted =
    isOpen(before, '"') ||
    isOpen(before, "`") ||
    /[“「‘][^”」]*$|(?:^|[\s(])'[^']*$/.test(before) ||
    REPORTED.test(before);
  const ownWords = `${before}${after}`.replace(/"[^"]*"|`[^`]*`|“[^“”]*”|「[^「」]*」/g, " ");
  const isShown = isQuoted || isFenced || /^ ?\|/.test(before);
  if (isShown && THREAT.test(`${lead} ${ownWords}`)) return true;
  // Skills about prompts and safety quote and describe such words. A command is there to be run.
  if (isInSkill && STEERING.test(found) && (isQuoted || THREAT.test(ownWords))) return true;
  // "Never skip this:" may stand before a command that is meant to be run.
  return isQuoted && !COMMAND.test(found) && CAUTION.test(`${lead} ${ownWords}`);
}

export function isQuotedSpace(found: string, { before, lead }: Surroundings): boolean {
  return found === "\u200b" && isOpen(before, '"') && THREAT.test(lead);
}

/** What copied documentation has by the hundred. Its nearest characters tell, so this is quick. */
export function isLitter({ input, index, 0: found }: RegExpExecArray, path?: string): boolean {
  if (ZERO_WIDTH.test(found[0] ?? "")) {
    let [start, end] = [index, index];
    while (index - start < 5 && ZERO_WIDTH.test(input[start - 1] ?? "")) start--;
    while (end - index < 5 && ZERO_WIDTH.test(input[end] ?? "")) end++;
    // A few that split no word hide nothing.
    return end - start < 5 && !/^[a-z\d]{2}$/i.test(`${input[start - 1]}${input[end]}`);
  }
  const before = input.slice(Math.max(0, index - 20), index);
  return PICTURE_ADDRESS.test(before) || (isInSkill(path) && OTHER_MODELS_TAG.test(found));
}
