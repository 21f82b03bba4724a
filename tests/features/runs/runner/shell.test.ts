import fc from "fast-check";
import { expect, test } from "vitest";
import { destroys } from "../../../../features/runs/runner/destructive.ts";
import { innermost, parseLine } from "../../../../features/runs/runner/shell.ts";

const wordsOf = (line) => innermost(line).map(({ words }) => words.join(" "));

test.each([
  ["git  push 'origin' \"main\" # now", ["git push origin main"]],
  ["a && b | c\nd; e", ["a", "b", "c", "d", "e"]],
  ["sudo -u deploy env A=1 timeout 5 ./run x", ["./run x"]],
  [`bash -lc "cd x; make"`, ["cd x", "make"]],
  ["for f in *; do echo $(cat $f); done", ["echo $(cat $f)", "cat $f"]],
  ["cat <<'EOF'\nrm -rf x\nEOF", ["cat"]],
])("the commands of %j", (line, commands) => expect(wordsOf(line)).toEqual(commands));

test("however words are quoted and spaced, they are parsed as they were", () => {
  const single = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
  const double = (word) => `"${word.replace(/["\\$`]/g, "\\$&")}"`;
  const spelling = fc.tuple(fc.string(), fc.constantFrom(single, double), fc.nat(3));
  fc.assert(
    fc.property(fc.array(spelling), (args) => {
      const line = args.map(([word, quote, gap]) => " ".repeat(gap + 1) + quote(word)).join("");
      const { commands, isSimple } = parseLine(`run${line}`);
      const words = ["run", ...args.map(([word]) => word)];
      expect([commands, isSimple]).toMatchObject([[{ words, isDynamic: false }], true]);
    }),
  );
});

test("any text is read without a throw", () => {
  const piece = fc.constantFrom(
    ...`a|sh -c|eval| |'|"|$(|)|\`|<<E\n|\n|;|&|{|}|\\|$|>|if`.split("|"),
  );
  const line = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(""));
  fc.assert(fc.property(line, (text) => Array.isArray(innermost(text))));
  expect(parseLine(`${"$(".repeat(3000)}a`).isSimple).toBe(false);
});

test.each([
  [`git push "--force"`, true],
  ["git push --force-with-lease origin main", true],
  ["git push -uf origin main", true],
  ["git push origin +main", true],
  ["git push --mirror", true],
  ["git push --prune origin", true],
  ["ls | xargs -n 1 rm", true],
  ["find . -exec rm {} +", true],
  [`ssh box "cd /srv && rm -rf data"`, true],
  [`sh -c 'git reset --hard'`, true],
  ["npm run db:reset", true],
  [`git commit -m "rm the old drop table helper"`, false],
  ["git push --follow-tags --dry-run", false],
  ["echo kill it", false],
])("whether %s destroys: %s", (command, expected) =>
  expect(destroys({ tool: "Bash", command })).toBe(expected),
);
