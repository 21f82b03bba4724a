// The start of an answer, as words that can be read aloud: no code blocks, tables or addresses.
import { childrenOf, isBare, type Node } from "../../../core/system/markdown/tree.ts";

/** About twenty seconds of speech. A Chinese character takes three bytes, and about that long. */
const MOST_BYTES = 320;
const UNSPOKEN = new Set(["code", "table"]);

function wordsOf(node: Node): string {
  const isAddress = node.type === "link" && (node.isPicture || isBare(node));
  if (isAddress || UNSPOKEN.has(node.type)) return "";
  const words = "text" in node ? node.text : childrenOf(node).map(wordsOf).join("");
  return node.type === "paragraph" || node.type === "heading" ? `${words}\n` : words;
}

/** As many of the parts as fit. */
function opening(text: string, granularity: "sentence" | "word"): string {
  let start = "";
  for (const { segment } of new Intl.Segmenter("en", { granularity }).segment(text)) {
    if (Buffer.byteLength(start + segment) > MOST_BYTES) break;
    start += segment;
  }
  return start.trim();
}

export async function gistOf(markdown: string): Promise<string> {
  const { parse } = await import("../../../core/system/markdown/index.ts");
  const text = parse(markdown)
    .map(wordsOf)
    .join("")
    .replace(/\p{Extended_Pictographic}\ufe0f?/gu, "")
    .replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : gap))
    .trim();
  return opening(text, "sentence") || opening(text, "word");
}
