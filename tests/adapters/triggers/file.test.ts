import { randomUUID } from "node:crypto";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startWatch, TrialHost, triggerChecks } from "../../../adapters/conformance/trigger.ts";
import { file } from "../../../adapters/triggers/file/index.ts";
import { scratch, watching } from "./trial.ts";

function folder(pattern = ".") {
  const directory = scratch();
  const happen = () => writeFileSync(`${directory}/${randomUUID()}`, "");
  return { plugin: file, on: { file: pattern }, directory, happen, catchesUp: true };
}

for (const { name, run } of triggerChecks(folder)) test(name, run);

test("a pattern finds files in folders that are made later, and no others", async () => {
  const host = await watching(folder("inbox/**/*.pdf"));
  mkdirSync(`${host.directory}/inbox/2027`, { recursive: true });
  writeFileSync(`${host.directory}/inbox/2027/notes.txt`, "");
  writeFileSync(`${host.directory}/inbox/2027/发票.pdf`, "");
  await expect
    .poll(() => host.stored)
    .toMatchObject([
      { type: "file.added", payload: { path: `${host.directory}/inbox/2027/发票.pdf` } },
    ]);
});

/** A watch on `in/`, which holds the file `old`. */
async function inbox() {
  const trial = folder("in/");
  const path = (name: string) => `${trial.directory}/${name}`;
  mkdirSync(path("in"));
  writeFileSync(path("in/old"), "one");
  const host = new TrialHost(trial.directory);
  let watch = startWatch(trial, host);
  onTestFinished(() => watch.stop());
  await expect.poll(() => host.ready).toBe(true);
  const told = () =>
    host.stored.map(({ payload }) => `${payload.change} ${payload.path.split("/in/")[1]}`).sort();
  /** It returns after the first look. */
  async function restart(meanwhile: () => unknown) {
    await watch.stop();
    await meanwhile();
    host.ready = false;
    watch = startWatch(trial, host);
    await expect.poll(() => host.ready).toBe(true);
  }
  return { host, path, told, restart };
}

test("what was made, changed, removed or moved in during downtime is found, a folder too", async () => {
  const { path, told, restart } = await inbox();
  mkdirSync(path("scans"));
  writeFileSync(path("scans/a"), "");
  await restart(() => writeFileSync(path("in/new"), ""));
  await restart(() => {
    writeFileSync(path("in/old"), "two");
    renameSync(path("scans"), path("in/scans"));
    rmSync(path("in/new"));
  });
  expect(told()).toEqual(["added new", "added scans/a", "changed old", "removed new"]);
});

test("a change of attributes is none, and neither is a copy of the folder", async () => {
  const { path, told, restart } = await inbox();
  chmodSync(path("in/old"), 0o600);
  utimesSync(path("in/old"), 1, 1);
  writeFileSync(path("in/new"), "");
  await expect.poll(told).toEqual(["added new"]);
  await restart(() => {
    renameSync(path("in"), path("aside"));
    cpSync(path("aside"), path("in"), { recursive: true });
  });
  expect(told()).toEqual(["added new"]);
});

test("a file that goes out and comes back counts each time, also during downtime", async () => {
  const { path, told, restart } = await inbox();
  const moves = [
    () => renameSync(path("in/old"), path("old")),
    () => renameSync(path("old"), path("in/old")),
  ];
  for (const move of [...moves, ...moves]) await restart(move);
  expect(told()).toEqual(["added old", "added old", "removed old", "removed old"]);
});

test("what was told after the digests were last stored is not told again", async () => {
  const { host, path, told, restart } = await inbox();
  const [known, cursor] = [host.known.all(), host.cursor.get()];
  await restart(() => writeFileSync(path("in/new"), ""));
  await restart(() => {
    host.known.update(known.set("in/new", undefined));
    host.cursor.set(cursor);
  });
  expect(told()).toEqual(["added new"]);
});

test("a folder that is not there yet at a start is not handled again when it comes", async () => {
  const { path, told, restart } = await inbox();
  await restart(() => renameSync(path("in"), path("unmounted")));
  writeFileSync(path("unmounted/new"), "");
  renameSync(path("unmounted"), path("in"));
  await expect.poll(told).toEqual(["added new"]);
});

test("with only format 1's cursor, the files that are newer than it are found", async () => {
  const { host, path, told, restart } = await inbox();
  await restart(async () => {
    host.known.update(new Map([...host.known.all().keys()].map((name) => [name, undefined])));
    // File times advance in steps of some milliseconds.
    const written = () => [writeFileSync(path("in/new"), "x"), statSync(path("in/new")).ctimeMs][1];
    await expect.poll(written).toBeGreaterThan(host.cursor.get());
  });
  expect(told()).toEqual(["added new"]);
});

test("a file that an editor replaces is still watched", async () => {
  const trial = folder("todo.md");
  const path = `${trial.directory}/todo.md`;
  writeFileSync(path, "one");
  const host = await watching(trial);
  writeFileSync(`${path}~`, "one, two");
  renameSync(`${path}~`, path);
  await expect.poll(() => host.stored).toHaveLength(1);
  rmSync(path);
  await expect
    .poll(() => host.stored.map(({ type }) => type))
    .toEqual(["file.changed", "file.removed"]);
});
