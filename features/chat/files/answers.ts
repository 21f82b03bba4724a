// The local pictures that an answer's Markdown shows.
const MOST_PICTURES = 10;

function pathOf(href: string): string | undefined {
  const path = href.replace(/^(file:\/\/|sandbox:)/, "");
  if (!path || /^([a-z][\w+.-]*:|\/\/)/i.test(path)) return undefined;
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // Its `%` is part of the name.
  }
}

export async function picturesNamedIn(markdown: string): Promise<string[]> {
  if (!markdown.includes("![")) return [];
  const { parse, walk } = await import("../../../core/system/markdown/index.ts");
  const paths = new Set<string>();
  for (const node of walk(parse(markdown))) {
    const path = node.type === "link" && node.isPicture && pathOf(node.href);
    if (path) paths.add(path);
  }
  return [...paths].slice(0, MOST_PICTURES);
}
