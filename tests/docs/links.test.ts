import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { inlineText, parse, walk } from "../../core/system/markdown/index.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const pagesIn = (folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));
const pages = [...pagesIn("."), ...pagesIn("docs")];

const tokens = (page, wanted) =>
  walk(parse(readFileSync(join(root, page), "utf8"))).filter(({ type }) => type === wanted);

const anchorOf = ({ children }) =>
  inlineText(children)
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

test.each(pages)("the links and source paths in %s lead somewhere", (page) => {
  const deadLinks = tokens(page, "link")
    .map(({ href }) => href)
    .filter((href) => {
      if (/^(https?|mailto):/.test(href)) return false;
      const [path, anchor] = href.split("#");
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(root, target))) return true;
      return anchor && !tokens(target, "heading").map(anchorOf).includes(anchor);
    });
  const deadPaths = tokens(page, "codespan")
    .map(({ text }) => text)
    .filter((text) =>
      /^(adapters|bench|cli|core|features|kernel|ports|tests|wiring)\/[\w./-]*$/.test(text),
    )
    // An upgrade step names where things were.
    .filter((path) => page !== "CHANGELOG.md" && !existsSync(join(root, path)));
  expect([...deadLinks, ...deadPaths]).toEqual([]);
});

test.each(["README.md", "README.zh-CN.md"])("%s lists every page of the manual", (readme) => {
  const linked = tokens(readme, "link").map(({ href }) => href);
  expect(pagesIn("docs").filter((page) => !linked.includes(page))).toEqual([]);
});
