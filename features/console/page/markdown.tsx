// Markdown becomes elements one node at a time. No text is ever parsed as HTML, and nothing that it
// names is fetched.
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import {
  type Code,
  inlineText,
  type Link,
  type List,
  type Node,
  parse,
  type Table,
} from "../../../core/system/markdown/index.ts";
import { DiffLine, IconButton } from "./parts.tsx";
import { useScene } from "./scene.ts";

function link(node: Link): ComponentChildren {
  const { href, children } = node;
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return lines(inlineText([node]));
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children.length > 0 ? show(children) : href}
    </a>
  );
}

function Listing({ text, language }: Pick<Code, "text" | "language">): VNode {
  const { words, toast, report } = useScene();
  const copy = (): unknown =>
    navigator.clipboard.writeText(text).then(() => toast(words.copied), report);
  return (
    <div class="listing">
      <pre>
        <span class="lines">
          {language === "diff"
            ? text.split("\n").map((line, index) => <DiffLine key={index} line={line} />)
            : text}
        </span>
      </pre>
      {isSecureContext && <IconButton icon="copy" label={words.copy} onClick={copy} />}
    </div>
  );
}

function table({ header, rows, align }: Table): VNode {
  const row = (cells: Node[][], Cell: "th" | "td"): VNode => (
    <tr>
      {cells.map((cell, column) => (
        <Cell key={column} style={{ textAlign: align[column] }}>
          {show(cell)}
        </Cell>
      ))}
    </tr>
  );
  return (
    <div class="scrolls">
      <table>
        <thead>{row(header, "th")}</thead>
        <tbody>{rows.map((cells) => row(cells, "td"))}</tbody>
      </table>
    </div>
  );
}

function list({ items }: List): VNode {
  const entries = items.map(({ number, checked, children }, index) => {
    const [first, ...rest] = children;
    return (
      <li key={index} value={number}>
        {checked !== undefined && (checked ? "☑ " : "☐ ")}
        {show(first?.type === "paragraph" ? [...first.children, ...rest] : children)}
      </li>
    );
  });
  return items[0]?.number === undefined ? <ul>{entries}</ul> : <ol>{entries}</ol>;
}

function lines(text: string): ComponentChildren {
  return text.split("\n").map((line, index) => [index > 0 && <br />, line]);
}

function element(node: Node): ComponentChildren {
  switch (node.type) {
    case "paragraph":
      return <p>{show(node.children)}</p>;
    case "heading":
      return <h3>{show(node.children)}</h3>;
    case "quote":
      return <blockquote>{show(node.children)}</blockquote>;
    case "code":
      return <Listing text={node.text} language={node.language} />;
    case "codespan":
      return <code>{node.text}</code>;
    case "list":
      return list(node);
    case "table":
      return table(node);
    case "link":
      return link(node);
    case "hr":
      return <hr />;
    case "text":
      return lines(node.text);
    default:
      return <node.type>{show(node.children)}</node.type>;
  }
}

function show(nodes: Node[]): ComponentChildren {
  return nodes.map(element);
}

/** The first paragraph, for a toast. */
export function plainOf(markdown: string): string {
  const [first] = parse(markdown);
  return first?.type === "paragraph" ? inlineText(first.children) : markdown;
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="prose">{show(parse(text))}</div>, [text]);
}
