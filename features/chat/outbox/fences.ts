// Cutting Markdown inside a code block would turn all that follows inside out.

/** The marks of the code block that is still open where the text ends. */
function openFence(text: string): string | undefined {
  let open: string | undefined;
  for (const [, marks = "", rest = ""] of text.matchAll(/^ *(`{3,}|~{3,})([^`\n]*)$/gm)) {
    if (!open) open = marks;
    else if (marks.startsWith(open) && !rest.trim()) open = undefined;
  }
  return open;
}

/** So that what is added after the text is not taken for code. */
export function closeFence(text: string): string {
  const open = openFence(text);
  return open ? `${text}\n${open}` : text;
}

/** About the last `length` characters, from the start of a line if one is near. */
export function tailOf(text: string, length: number): string {
  if (text.length <= length) return text;
  const earliest = text.length - length;
  const cut = earliest + text.slice(earliest, earliest + 200).indexOf("\n") + 1;
  const open = openFence(text.slice(0, cut));
  return `${open ? `${open}\n` : ""}…\n${text.slice(cut).toWellFormed()}`;
}
