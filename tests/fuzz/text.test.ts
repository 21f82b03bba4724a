import { test } from "vitest";
import { textProperties } from "./text.ts";

test.each(Object.entries(textProperties))("%s", (_, property) => property({ scale: 1 }), 120_000);
