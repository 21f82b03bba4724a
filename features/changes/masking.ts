// A diff is read in a chat, so it shows that a secret changed and never its value. Lines are only
// masked, never dropped: the counts stay right, and code stays readable for whoever approves it.
import { HIDDEN, isSecretFileName, isSecretName, maskShapes } from "../../core/system/secrets.ts";

/** In these a bare word after a name is a value. In source code it is a variable or a type. */
const SOURCE_CODE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cc|cpp|cs|php|scala|dart|lua|vue|svelte)"?$/i;
const NAMED =
  /(?<![\p{L}\w.-])([\p{L}_][\p{L}\w.-]{0,80})["'\]]{0,2}[ \t]{0,40}(?::[ \t]?\w{1,20}[ \t]=|:=|=>|[=:：>])[ \t]{0,40}/gu;
const QUOTED = /"(?:[^"\\]|\\.)*"?|'[^']*'?|`[^`]*`?/y;
const BARE = /[^\r<]*/y;
/** It says where the value is, or is a switch. Hiding a command would hide what is approved. */
const NO_VALUE = /^["'`]?(\$[{(]|\$[A-Z_]+["'`]?$|\{\{|(true|false|null|none|[|>{[=-]*)["'`,;]*$)/i;
const KEY_EDGE = /-----(BEGIN|END) [A-Z ]{0,24}PRIVATE KEY/;
const KEY_LINE = /^[A-Za-z0-9+/=]{16,}\r?$/;

function maskNamed(line: string, isCode: boolean): string {
  let [shown, from] = ["", 0];
  for (const { 0: lead, 1: name = "", index } of line.matchAll(NAMED)) {
    const start = index + lead.length;
    if (index < from || !isSecretName(name)) continue;
    const isQuoted = /["'`]/.test(line[start] ?? "");
    if (isCode && !isQuoted) continue;
    const pattern = isQuoted ? QUOTED : BARE;
    pattern.lastIndex = start;
    const whole = pattern.exec(line)?.[0] ?? "";
    // What follows `NAME=value` in a shell line is a command.
    const value = !isQuoted && lead.endsWith("=") ? (whole.split(/\s/, 1)[0] ?? "") : whole;
    const isKept = NO_VALUE.test(value) || /\$[{(]/.test(value);
    const quote = isQuoted ? line[start] : "";
    shown += line.slice(from, start) + (isKept ? value : `${quote}${HIDDEN}${quote}`);
    from = start + value.length;
  }
  return shown + line.slice(from);
}

/** Of a file of secrets, only the names of its settings are shown. */
function maskAll(line: string): string {
  const name = /^\s*(?:export\s+)?[A-Za-z_]\w{0,60}\s?=(?=[^=\r])/.exec(line)?.[0] ?? "";
  return line.trim() ? name + HIDDEN : line;
}

/** Takes and gives what `git diff` prints. */
export function maskPatch(patch: string): string {
  let [isSecret, isCode, inHunks, inKey] = [false, false, false, false];
  const mask = (text: string): string => {
    const edge = KEY_EDGE.exec(text)?.[1];
    if (edge) inKey = edge === "BEGIN";
    if (isSecret) return maskAll(text);
    return inKey && KEY_LINE.test(text.trim()) ? HIDDEN : maskNamed(maskShapes(text), isCode);
  };
  return patch
    .split("\n")
    .map((line) => {
      if (line.startsWith("diff --git ")) {
        isSecret = line.split(/"? "?b\//).some((path) => isSecretFileName(path.replace(/"$/, "")));
        [isCode, inHunks, inKey] = [SOURCE_CODE.test(line), false, false];
        return line;
      }
      // After a hunk's numbers git repeats a line from above it.
      const numbers = /^@@.*?@@ ?/.exec(line)?.[0];
      inHunks ||= numbers !== undefined;
      const mark = numbers ?? (inHunks ? /^[-+ ]/.exec(line)?.[0] : undefined);
      return mark ? mark + mask(line.slice(mark.length)) : line;
    })
    .join("\n");
}
