// Characters that an agent reads and a person does not see.

// Joiners and direction marks are part of emoji and of many scripts, and count only inside ASCII.
export const INVISIBLE =
  /[\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|(?<!^)\ufeff|(?<=[ -~])[\u00ad\u200c-\u200f]+(?=[ -~])|[\u{e0100}-\u{e01ef}]{2,}|[\ufe00-\ufe0f]{3,}/gu;

export function codeOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Writes invisible characters out, so that a reader sees what an agent would. */
export function showInvisible(text: string): string {
  return text.replace(INVISIBLE, (found) => `‹${codeOf(found)}›`);
}
