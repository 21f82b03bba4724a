// Self-update names parts of this source by path. After a move, such a path would match nothing.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { TEST_PROGRAMS } from "../../../adapters/host/releases/checks.ts";
import { nearestTests } from "../../../adapters/host/releases/nearest.ts";
import { PROGRAM } from "../../../cli/supervisor/adopt.ts";
import { WAY_IN } from "../../../features/self/restarts.ts";

const CHECKOUT = join(import.meta.dirname, "../../..");

test.each([...WAY_IN, ...PROGRAM, dirname(TEST_PROGRAMS)])("%s exists", (path) => {
  expect(existsSync(join(CHECKOUT, path))).toBe(true);
});

test("a change that no test lies near is still given the journeys", () => {
  const tests = readdirSync(join(CHECKOUT, "tests/journeys")).map((it) => `tests/journeys/${it}`);
  const sources = new Map([...tests, "lone/file.ts"].map((file) => [file, ""]));
  expect(nearestTests(["lone/file.ts"], sources)).not.toEqual([]);
});
