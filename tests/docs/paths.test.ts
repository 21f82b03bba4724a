import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");

test.each(["skills/spotter-source/SKILL.md", "ARCHITECTURE.md", "CONTRIBUTING.md", "CLAUDE.md"])(
  "every source path that %s names exists",
  (page) => {
    const text = readFileSync(join(root, page), "utf8");
    const named = text.match(
      /(?<=`)(?:(?:core|adapters|features|cli|bin|tests|scripts)\/[\w./-]*|gateway\.ts)(?=`)/g,
    );
    expect(named.filter((path) => !existsSync(join(root, path)))).toEqual([]);
  },
);
