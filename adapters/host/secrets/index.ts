// Hides secrets in text that leaves for a chat or a log. Masked JSON stays JSON.

import { literal } from "../../../core/ports/wording.ts";
import { HIDDEN, maskShapes } from "../../../core/system/secrets.ts";

export interface Mask {
  mask(text: string): string;
  add(secret: string): void;
  /** Whether the text holds a value that was added, as opposed to one that only looks secret. */
  holds(text: string): boolean;
}

/** A shorter value would be found in ordinary words and numbers. */
const SHORTEST = 6;

/** Output that was escaped for Markdown has `ghp\_…`, which the chat would show as the token. */
function maskEscaped(line: string): string {
  const bare = line.replace(/\\([\\_~*#&|>])/g, (pair, sign) => (sign === "\\" ? pair : sign));
  const masked = bare === line ? bare : maskShapes(bare);
  return masked === bare ? line : masked;
}

export function createMask(): Mask {
  let known: string[] = [];
  return {
    mask(text) {
      const hidden = known.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
      return maskShapes(hidden.replace(/.+/g, maskEscaped));
    },
    holds: (text) => known.some((secret) => text.includes(secret)),
    add(secret) {
      const value = secret.trim();
      if (value.length < SHORTEST) return;
      const forms = [
        value,
        encodeURIComponent(value.toWellFormed()),
        new URLSearchParams({ value }).toString().slice("value=".length),
        JSON.stringify(value).slice(1, -1),
        literal(value),
      ];
      // Longest first, so that a secret which holds another is hidden whole.
      known = [...new Set([...known, ...forms])].sort((a, b) => b.length - a.length);
    },
  };
}
