import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { removeOlder, writeAtomically } from "../../../core/system/files.ts";
import { folderWith } from "../../features/changes/files.ts";

test("a file that is replaced keeps its mode and its link, and no draft stays", () => {
  const { root, read } = folderWith({ "real/a": "old", "real/folder/b": "" });
  chmodSync(`${root}/real/a`, 0o775);
  symlinkSync("real/a", `${root}/link`);
  writeAtomically(`${root}/link`, "new");
  expect([read("real/a"), lstatSync(`${root}/link`).isSymbolicLink()]).toEqual(["new", true]);
  expect(statSync(`${root}/real/a`).mode & 0o777).toBe(0o775);
  writeAtomically(`${root}/link`, "secret", 0o600);
  expect(statSync(`${root}/real/a`).mode & 0o777).toBe(0o600);
  expect(() => writeAtomically(`${root}/real/folder`, "no")).toThrow("EISDIR");
  expect(readdirSync(`${root}/real`)).toEqual(["a", "folder"]);
});

test("a sweep removes only what is old and not asked to stay", async () => {
  const { root } = folderWith({ "kept/a": "", new: "", old: "", "older/a": "" });
  for (const name of ["kept", "old", "older"]) utimesSync(`${root}/${name}`, 1, 1);
  await removeOlder(root, 2000, (name) => name === "kept");
  await removeOlder(`${root}/absent`, 2000);
  expect(readdirSync(root)).toEqual(["kept", "new"]);
});
