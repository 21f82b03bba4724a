import fc from "fast-check";
import { expect, test } from "vitest";
import {
  parseMakefile,
  recipeOf,
  servicesIn,
} from "../../../../features/projects/services/targets.ts";
import "../../../support/seed.ts";
import { folderWith } from "../../changes/files.ts";

test.each([
  ["as typed", (text) => text],
  ["with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("services are found in a Makefile %s, and nothing else is", async (_, save) => {
  const lines = [
    "web-start web-stop: build ## a=b",
    "\techo recipe-start: no",
    "my-api-status \\\n  my-api-logs:: ; @X=1 true",
    ".PHONY: phony-start",
    "# comment-start:",
    "variable-start := 1",
    "other-start ::= 1",
    "scoped-start: X = 1",
    "%-restart:",
    "$(NAME)-stop a;b-stop --eval-stop:",
    "define T\ntemplate-start:\nendef",
    "-include more.mk missing.mk Makefile",
  ];
  const { root } = folderWith({ Makefile: save(lines.join("\n")), "more.mk": "网站-restart:\n" });
  const found = [...(await servicesIn(root))].map(([name, verbs]) => [name, [...new Set(verbs)]]);
  expect(Object.fromEntries(found)).toEqual({
    web: ["start", "stop"],
    "my-api": ["status", "logs"],
    网站: ["restart"],
  });
});

test("a recipe is read with its variables, and without its neighbours", async () => {
  const { root } = folderWith({
    Makefile: "web-start: build\n\t$(SERVE) \\\n$(MAKE)\n\n\techo up\napi-start:\n\tapi\ninclude a",
    a: "PORT ?= 3000 # the shop\nexport SERVE := serve --port $(PORT)\n",
  });
  expect(await recipeOf(root, "web-start")).toBe(
    "web-start: build\n\tserve --port 3000  $(MAKE)\n\n\techo up",
  );
});

test("whatever a Makefile holds, a target is one plain word, and a real one is found", () => {
  const piece = fc.constantFrom(..."a-:=;$()`'# \t\n", "web", "-start", "-stop", ":", "\\\n");
  const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(""));
  const holds = fc.property(text, (noise) => {
    const { targets } = parseMakefile(`${noise}\n\nreal-logs:\n`);
    expect(targets.at(-1)).toBe("real-logs");
    for (const target of targets) expect(target).toMatch(/^\w[\w-]*$/);
  });
  fc.assert(holds, { numRuns: 500 });
});
