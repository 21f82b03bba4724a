// Markdown within a paragraph. Where a sign may be formatting or part of what was said, as in
// `3*4*5`, `logs/*.gz` or `__init__`, it is shown. Raw HTML is text, except for `<br>`.
import MarkdownIt, { type StateInline, type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import type { Inline } from "./tree.ts";

/** Emphasis and links inside more than this many others are shown as text. */
const DEEPEST = 8;

const SIGN_OR_ADDRESS = /[\n!&*<[\\\]_`~]|\b(?:https?:\/\/|www\.)/gi;
const ADDRESS_START = /\b(?:https?:\/\/|www\.)(?=[\w[])/iy;
const IN_ADDRESS = /[!#-;=?-_a-~\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]/u;
const ENDS_SENTENCE = "?!.,:;*_~'\\";
const BREAK = /<br ?\/?>/iy;
const NOT_FORMATTING = new RegExp(
  [
    /(?<!\w)__[a-z]+(?:_[a-z]+)*__/, // __init__
    /(?<=[A-Za-z])\\(?=\.)/, // C:\Users\me\.ssh
    /(?<=[\w)\]])\[\w*\]\((?!https?:)/, // handlers[name](event)
    /\*\*\/[\w.-]+\/\*\*/, // **/node_modules/**
  ]
    .map(({ source }) => source)
    .join("|"),
  "y",
);

function matchAt(pattern: RegExp, { src, pos, posMax }: StateInline): string | undefined {
  pattern.lastIndex = pos;
  const found = pattern.exec(src)?.[0];
  return pattern.lastIndex <= posMax ? found : undefined;
}

function take(state: StateInline, silent: boolean, length: number, shown?: string): boolean {
  if (!silent) state.pending += shown ?? state.src.slice(state.pos, state.pos + length);
  state.pos += length;
  return length > 0;
}

/** In place of markdown-it's rule for plain words, which would run past the start of an address. */
function words(state: StateInline, silent: boolean): boolean {
  const kept = matchAt(NOT_FORMATTING, state);
  if (kept) return take(state, silent, kept.length);
  const tag = matchAt(BREAK, state);
  if (tag) return take(state, silent, tag.length, "\n");
  SIGN_OR_ADDRESS.lastIndex = state.pos;
  const end = Math.min(SIGN_OR_ADDRESS.exec(state.src)?.index ?? Infinity, state.posMax);
  return take(state, silent, end - state.pos);
}

/** An address ends at Chinese text, at a bracket that it did not open, and before a full stop. */
function address(state: StateInline, silent: boolean): boolean {
  const start = !silent && state.linkLevel === 0 && matchAt(ADDRESS_START, state);
  if (!start) return false;
  const { src, pos, posMax } = state;
  let end = pos + start.length;
  for (let at = end, open = 0; at < posMax; at++) {
    const sign = src.charAt(at);
    open += "([".includes(sign) ? 1 : ")]".includes(sign) ? -1 : 0;
    if (open < 0 || !IN_ADDRESS.test(sign) || src.startsWith("**", at)) break;
    if (!ENDS_SENTENCE.includes(sign)) end = at + 1;
  }
  const text = state.md.utils.unescapeAll(src.slice(pos, end));
  state.push("link_open", "a", 1).attrs = [["href", /^w/i.test(text) ? `http://${text}` : text]];
  state.push("text", "", 0).content = text;
  state.push("link_close", "a", -1);
  state.pos = end;
  return true;
}

const parser = new MarkdownIt({ maxNesting: DEEPEST + 2 }).use(cjkFriendly);
parser.validateLink = () => true;
parser.normalizeLink = (href) => href;
parser.normalizeLinkText = (text) => text;
parser.inline.ruler.at("text", words);
parser.inline.ruler.at("linkify", address);
parser.inline.State = class extends parser.inline.State {
  /** Stars that touch a word or a path are arithmetic or a wildcard. */
  override scanDelims(start: number, canSplitWord: boolean): ReturnType<StateInline["scanDelims"]> {
    const run = super.scanDelims(start, canSplitWord);
    if (this.src[start] !== "*") return run;
    const [before, after] = [this.src.charAt(start - 1), this.src.charAt(start + run.length)];
    if (run.length > 1) return { ...run, can_open: run.can_open && !/[A-Za-z\d/]/.test(before) };
    return {
      ...run,
      can_open: run.can_open && !/[\p{L}\d)\]/.=-]/u.test(before) && !/[./,)"']/.test(after),
      can_close: run.can_close && before !== "/" && !/[A-Za-z\d]/.test(after),
    };
  }
};

function addText(nodes: Inline[], text: string): void {
  const last = nodes.at(-1);
  if (last?.type === "text") last.text += text;
  else if (text) nodes.push({ type: "text", text });
}

function addLink(nodes: Inline[], token: Token, depth: number, fill: Fill): void {
  const isPicture = token.type === "image";
  const href = String(token.attrGet(isPicture ? "src" : "href"));
  const title = token.attrGet("title");
  if (token.markup === "autolink" && !/^(https?|mailto):/i.test(href)) {
    fill([]);
    addText(nodes, `<${href}>`);
  } else if (depth >= DEEPEST) {
    fill(nodes);
    addText(nodes, ` (${href})`);
  } else nodes.push({ type: "link", href, children: fill([]), ...(isPicture && { isPicture }) });
  if (title) addText(nodes, ` (${title})`);
}

type Fill = (nodes: Inline[]) => Inline[];
const EMPHASES = { strong: "strong", em: "em", s: "del" } as const;

/** Reads up to the token that closes the one before. */
function read(tokens: Iterator<Token>, nodes: Inline[], depth: number): Inline[] {
  let tooDeep = 0;
  for (let next = tokens.next(); !next.done; next = tokens.next()) {
    const token = next.value;
    const emphasis = EMPHASES[token.tag as keyof typeof EMPHASES];
    if (emphasis && (token.nesting > 0 ? depth >= DEEPEST : tooDeep > 0)) {
      tooDeep += token.nesting;
      addText(nodes, token.markup);
    } else if (token.nesting < 0) break;
    else if (emphasis) nodes.push({ type: emphasis, children: read(tokens, [], depth + 1) });
    else if (token.tag === "code") nodes.push({ type: "codespan", text: token.content });
    else if (token.tag === "a" || token.tag === "img") {
      const inner = token.children?.values() ?? tokens;
      addLink(nodes, token, depth, (into) => read(inner, into, depth + 1));
    } else addText(nodes, token.tag === "br" ? "\n" : token.content);
  }
  return nodes;
}

export function parseInlines(source: string): Inline[] {
  const tokens: Token[] = [];
  parser.inline.parse(source, parser, {}, tokens);
  return read(tokens.values(), [], 0);
}
