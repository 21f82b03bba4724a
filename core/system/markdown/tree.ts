// What a text of Markdown means. Every `text` is literal, line breaks included: whoever shows it
// escapes it. The depth is bounded, so a tree may be walked by recursion.

export interface Link {
  type: "link";
  /** As written, and not vetted: it may be a path, or `javascript:`. */
  href: string;
  children: Inline[];
  isPicture?: boolean;
}

export interface Emphasis {
  type: "strong" | "em" | "del";
  children: Inline[];
}

export type Inline =
  { type: "text"; text: string } | { type: "codespan"; text: string } | Emphasis | Link;

export interface Code {
  type: "code";
  /** One safe word, or empty. */
  language: string;
  text: string;
  /** Its first line in the source, from 0, and the line after its last. */
  lines: [number, number];
}

export interface Item {
  /** As written: an agent that says "see 7" means the item that it called 7. */
  number?: number;
  checked?: boolean;
  children: Block[];
}

export interface List {
  type: "list";
  items: Item[];
}

export interface Table {
  type: "table";
  align: ("left" | "center" | "right" | undefined)[];
  /** Every row has as many cells as the header. */
  header: Inline[][];
  rows: Inline[][][];
}

export type Block =
  | { type: "paragraph"; children: Inline[] }
  | { type: "heading"; depth: number; children: Inline[] }
  | { type: "quote"; children: Block[] }
  | { type: "hr" }
  | Code
  | List
  | Table;

export type Node = Block | Inline;

export function childrenOf(node: Node): Node[] {
  if (node.type === "list") return node.items.flatMap(({ children }) => children);
  if (node.type === "table") return [node.header, ...node.rows].flat(2);
  return "children" in node ? node.children : [];
}

/** The nodes and all that they hold, in reading order. */
export function walk(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...walk(childrenOf(node))]);
}

/** The link's words are its address, as when an address stands in a sentence. */
export function isBare({ href, children }: Link): boolean {
  const [first] = children;
  if (children.length !== 1 || first?.type !== "text") return false;
  return ["", "http://", "mailto:"].some((scheme) => scheme + first.text === href);
}
