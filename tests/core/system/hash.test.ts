import { expect, test } from "vitest";
import { hashJson, sha256 } from "../../../core/system/hash.ts";

test("a stored hash is found again: it is SHA-256 in hex, of JSON with its keys in order", () => {
  expect(sha256("abc")).toBe("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  expect(sha256(Buffer.from("abc"), 12)).toBe("ba7816bf8f01");
  expect(hashJson({ b: 2, a: [1, { y: 2, x: 1 }] }, 8)).toBe("7ef2eceb");
});
