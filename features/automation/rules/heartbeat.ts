// Whether HEARTBEAT.md is worth a call. Whatever is not known to be scaffolding counts as work.

/** Under a title, or under the head of a table. */
const UNDERLINE = /^(={3,}|\|[ :]*-[|: -]*)$/;
/** Quotation marks, bullets, numbers and empty boxes, ahead of a line's words. */
const MARKERS = /^(?:>|[-*+](?=\s|$)|\d{1,9}[.)](?=\s|$)|\[ ?\]|\s){0,40}/;
/** A heading needs its space: `#1 check the disk` is none. */
const SCAFFOLDING = /^(#{1,6}(\s|$)|\[x\]|[`~]{3,9} ?[\w-]*$)/i;

function withoutFrontMatter(lines: string[]): string[] {
  const end = lines.findIndex((line, index) => index > 0 && (line === "---" || line === "..."));
  const hasOne = lines[0] === "---" && end > 0 && /^[\w-]+:(\s|$)/.test(lines[1] ?? "");
  return hasOne ? lines.slice(end + 1) : lines;
}

export function listsWork(text: string): boolean {
  const visible = text.replace(/<!--.*?(-->|$)/gs, "").trim();
  const lines = withoutFrontMatter(visible.split(/\r\n?|\n/).map((line) => line.trim()));
  return lines.some((line, index) => {
    const words = line.replace(MARKERS, "");
    const isTitle = words === line && UNDERLINE.test(lines[index + 1] ?? "");
    return /[\p{L}\p{N}]/u.test(words) && !SCAFFOLDING.test(words) && !isTitle;
  });
}
