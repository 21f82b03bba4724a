// A page or a feed as the few plain lines that a gate can compare and an agent can read cheaply.
const ENTITIES: Record<string, string> = {
  ...{ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " },
  ...{ euro: "€", pound: "£", yen: "¥", dollar: "$", ndash: "–", mdash: "—", rsquo: "’" },
};
const BLOCK =
  /^(p|div|br|li|tr|h\d|section|article|header|footer|title|table|ul|ol|dt|dd|main|nav)$/;
const UNSEEN = /^(script|style|svg|noscript|template)$/;
const MOST_ITEMS = 30;
const LONGEST_LINE = 400;

function decode(text: string): string {
  return text.replace(/&(?:#x([\da-f]{1,6})|#(\d{1,7})|(\w+));/gi, (whole, hex, decimal, name) => {
    if (name) return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] ?? whole) : whole;
    const point = hex ? Number.parseInt(hex, 16) : Number(decimal);
    return point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}

function textOf(html: string): string {
  let text = "";
  /** What ends the comment or the unseen element that is open. */
  let until: string | undefined;
  for (const [token, closing, tag] of html.matchAll(
    /<!--|-->|<(\/?)([a-z!][\w:]*)(?![\w:])[^<>]*>|[^<-]+|./gis,
  )) {
    const name = tag?.toLowerCase();
    if (until) until = until === (closing ? name : token) ? undefined : until;
    else if (token === "<!--") until = "-->";
    else if (!name) text += token.replace(/\s+/g, " ");
    else if (UNSEEN.test(name) && !closing && !token.endsWith("/>")) until = name;
    else text += BLOCK.test(name) ? "\n" : /^t[dh]$/.test(name) ? " " : "";
  }
  return decode(text);
}

function itemsOf(feed: string): string[] {
  const items = feed.split(/<(?:item|entry)[\s>]/).slice(1, MOST_ITEMS + 1);
  return items.flatMap((item) => {
    const field = (name: string): string => {
      const inner =
        new RegExp(`<(${name})(?:\\s[^<>]*)?>(.*?)(?:</\\1>|$)`, "s").exec(item)?.[2] ?? "";
      const literal = /^\s*<!\[CDATA\[(.*)\]\]>\s*$/s.exec(inner)?.[1];
      return textOf(literal ?? decode(inner));
    };
    const href = /<link(?![^<>]*rel=["'](?!alternate))[^<>]*href=["']([^"']+)/.exec(item)?.[1];
    const link = href ? decode(href) : /<link>(?:<!\[CDATA\[)?\s*([^\s<\]]+)/.exec(item)?.[1];
    return [
      `# ${field("title")}`,
      href ? (link ?? "") : decode(link ?? ""),
      field("description|summary"),
    ];
  });
}

export function linesOf(body: string): string[] {
  const isFeed = /<(rss|feed|rdf:RDF)[\s>]/.test(body.slice(0, 2000));
  const text = /^\s*</.test(body) ? textOf(body) : body;
  return (isFeed ? itemsOf(body) : text.split("\n"))
    .map((line) => line.replace(/\s+/g, " ").trim())
    .map((line) => (isFeed ? line.slice(0, LONGEST_LINE).toWellFormed() : line))
    .filter(Boolean);
}

/** The lines that hold one of the words, each with the line before and after it. */
export function near(lines: string[], words: string[]): string[] {
  const wanted = words.map((word) => word.trim().toLowerCase()).filter(Boolean);
  const holds = lines.map((line) => wanted.some((word) => line.toLowerCase().includes(word)));
  return lines.filter((_, at) => holds[at - 1] || holds[at] || holds[at + 1]);
}
