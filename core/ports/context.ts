// What Spotter adds to a person's message stands apart from their words.

const TAG = /<(?=[\s/]*system-)/gi;

/** Marks text as context for an agent. Nothing in the text can end the mark, or begin another. */
export function asContext(text: string): string {
  return `<system-reminder>\n${text.replace(TAG, "&lt;")}\n</system-reminder>`;
}
