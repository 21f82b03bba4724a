// Finds the patterns in the source whose work grows faster than their text. Each repetition in a
// pattern is fed long runs of what it accepts, followed by something that makes the match fail.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type AST, parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import { parseSync } from "vite";
import { isSuperlinear } from "./work.ts";

const FOLDERS = ["adapters", "cli", "core", "features"];
const CHARACTERS = [..."a1 \n.A中_-/*\t\r`=:,。"];
const ENDINGS = ["\0", "\n\n!"];
/** A quadratic pattern takes about a millisecond at this size, and a linear one microseconds. */
const TRIAL = 1500;
const PROOF = 24_000;

/** Each pattern that is written out in the source, or put together as its module loads. */
export async function patternsIn(root: string): Promise<{ place: string; pattern: RegExp }[]> {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, `${name}`)),
  ).filter((file) => /\.tsx?$/.test(file));
  const [written, built] = [[], []];
  const { RegExp: Native } = globalThis;
  for (const file of files) {
    const source = readFileSync(join(root, file), "utf8");
    const visit = (node) => {
      if (node?.regex) {
        const place = `${file}:${source.slice(0, node.start).split("\n").length}`;
        written.push({ place, pattern: new Native(node.regex.pattern, node.regex.flags) });
      } else if (node && typeof node === "object") Object.values(node).forEach(visit);
    };
    visit(parseSync(file, source).program);
    if (!source.includes("new RegExp(")) continue;
    globalThis.RegExp = new Proxy(Native, {
      construct(_, args) {
        const pattern = new Native(...args);
        const caller = new Error().stack.split("\n")[2];
        if (!caller.includes("node_modules")) built.push({ place: caller.trim(), pattern });
        return pattern;
      },
    });
    await import(join(root, file)).finally(() => (globalThis.RegExp = Native));
  }
  // A pattern that is part of a larger one is judged there.
  const isPart = ({ pattern: { source } }) =>
    source.length > 20 && built.some(({ pattern }) => pattern.source.includes(source));
  return [...written.filter((it) => !isPart(it)), ...built];
}

/** A few short texts that the node matches, with each repetition taken at least `least` times. */
function samples(node: AST.Node, flags: string, least: number): string[] {
  const of = (it: AST.Node) => samples(it, flags, least);
  switch (node.type) {
    case "Character":
      return [String.fromCodePoint(node.value)];
    case "CharacterClass":
    case "CharacterSet":
    case "ExpressionCharacterClass": {
      const set = new RegExp(node.raw, flags.replace(/[gy]/g, ""));
      return [...CHARACTERS, ...node.raw].filter((it) => set.test(it)).slice(0, 6);
    }
    case "Quantifier":
      return of(node.element).map((it) => it.repeat(Math.max(node.min, least)));
    case "Alternative":
      return [node.elements.map((it) => of(it)[0] ?? "").join("")];
    case "Group":
    case "CapturingGroup":
      return node.alternatives.flatMap(of);
    default:
      return [];
  }
}

/** A text that takes a match as far as this node. */
function leadTo(node: AST.Node, flags: string, least: number): string {
  const { parent } = node;
  if (!parent) return "";
  const before =
    parent.type === "Alternative" ? parent.elements.slice(0, parent.elements.indexOf(node)) : [];
  const own = before.map((it) => samples(it, flags, least)[0] ?? "").join("");
  return leadTo(parent, flags, least) + own;
}

/** The start, the repeated part and the end of a text on which the pattern is slow, if one is found. */
export function slowInputOf(pattern: RegExp): string[] | undefined {
  const { flags } = pattern;
  const shapes = new Map<string, string[]>();
  visitRegExpAST(parseRegExpLiteral(pattern), {
    onQuantifierEnter(node) {
      if (node.max !== Infinity) return;
      for (const least of [0, 1]) {
        const lead = leadTo(node, flags, least);
        for (const unit of samples(node.element, flags, least)) {
          const pairs = [
            [lead, unit],
            [`x${lead}`, unit],
            ["", lead + unit],
            ["", `${lead + unit} `],
          ];
          for (const pair of pairs.filter(([, repeated]) => repeated)) {
            for (const end of ENDINGS) shapes.set(JSON.stringify([pair, end]), [...pair, end]);
          }
        }
      }
    },
  });
  const run = (text: string) => text.replace(pattern, "");
  return [...shapes.values()].find(([start, unit, end]) => {
    const inputOf = (size: number) => start + unit.repeat(Math.ceil(size / unit.length)) + end;
    const took = (size: number) => {
      const [text, began] = [inputOf(size), performance.now()];
      run(text);
      return performance.now() - began;
    };
    // The clock only picks the suspects. The small sizes catch what would never end at the large.
    if ([22, 200].some((size) => [1, 2, 3].every(() => took(size) > 20))) return true;
    const trial = took(TRIAL);
    return trial > 0.15 && isSuperlinear(run, inputOf, trial > 50 ? TRIAL : PROOF);
  });
}
