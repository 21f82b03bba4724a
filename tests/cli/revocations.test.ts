import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { backUp } from "../../cli/backup.ts";
import { createContext } from "../../cli/context.ts";
import { restore } from "../../cli/restore.ts";
import { testKernel } from "../support/kernel.ts";
import { scratchHome } from "../support/scratch-home.ts";

const COLLECTIONS = ["people", "always", "console.tokens"];

async function backedUp() {
  const { home, env } = scratchHome();
  const { kernel, database, clock } = testKernel(home.ledger);
  clock.now = Date.now() - 1000;
  for (const name of COLLECTIONS)
    for (const key of ["gone", "kept"]) kernel.records(name).set(key, { role: "member" });
  writeFileSync(home.envFile, "TELEGRAM_ALLOWED_USERS=1,2\nHOOK_SECRET=old\nSPOTTER_LANGUAGE=zh\n");
  const { file } = await backUp(home);
  kernel.records("people").set("gone", {});
  for (const name of COLLECTIONS.slice(1)) kernel.records(name).delete("gone");
  writeFileSync(home.envFile, "TELEGRAM_ALLOWED_USERS=1\nHOOK_SECRET=new\n");
  database.close();
  return { home, env, file };
}

/** Who or what has rights afterwards, in each collection. */
async function restored({ home, env }, file: string) {
  await restore({ ...createContext(env), print() {}, warn() {} }, file);
  const { kernel } = testKernel(home.ledger);
  const holders = (name: string) => kernel.records<{ role?: string }>(name).entries();
  return COLLECTIONS.map((name) => holders(name).flatMap(([key, it]) => (it.role ? key : [])));
}

test("removed people, revoked grants, voided tokens and changed secrets stay so", async () => {
  const it = await backedUp();
  expect(await restored(it, it.file)).toEqual([["kept"], ["kept"], ["kept"]]);
  expect(readFileSync(it.home.envFile, "utf8")).toBe(
    "TELEGRAM_ALLOWED_USERS=1\nHOOK_SECRET=new\nSPOTTER_LANGUAGE=zh\n",
  );
});

test("over a damaged ledger, the readable copy tells who was removed, and no grant returns", async () => {
  const it = await backedUp();
  writeFileSync(it.home.ledger, "not a database ".repeat(100));
  writeFileSync(join(it.home.state, "people.json"), JSON.stringify({ people: { gone: {} } }));
  expect(await restored(it, it.file)).toEqual([["kept"], [], []]);
});

test("a new machine gets the people and the grants, and no token", async () => {
  const { file } = await backedUp();
  expect(await restored(scratchHome(), file)).toEqual([["gone", "kept"], ["gone", "kept"], []]);
});
