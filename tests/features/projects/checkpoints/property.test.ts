import { test } from "vitest";
import { destroyAndUndo } from "./destruction.ts";

test(
  "a random script on a random tree is undone byte for byte",
  () => destroyAndUndo(1, 12),
  120_000,
);
