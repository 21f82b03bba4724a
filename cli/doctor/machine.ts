// The checks of this machine and of the home's files.
import { existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { openDatabase } from "../../adapters/host/sqlite/index.ts";
import { findProgram } from "../../adapters/places/programs.ts";
import type { Check } from "../../core/ports/check.ts";
import type { Home } from "../../core/ports/home.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { type Environment, SettingsError } from "../../core/ports/settings.ts";

const GIGABYTE = 1e9;

export function checkPrograms(environment: Environment): Check {
  const name = "Programs";
  const missing = ["git", "make", "tar"]
    .filter((it) => !findProgram(it, environment))
    .join(" and ");
  if (!missing)
    return { name, state: "ok", detail: `Node ${process.versions.node}, git, make and tar.` };
  const state = missing.includes("git") ? "failed" : "warning";
  return { name, state, detail: `${missing} cannot be found.`, fix: `Install ${missing}.` };
}

export function checkHome({ root }: Home): Check {
  const name = "Home";
  const found = statSync(root, { throwIfNoEntry: false });
  if (!found) return { name, state: "ok", detail: `${root} is created at the first start.` };
  if (found.uid !== (process.getuid?.() ?? found.uid)) {
    const fix = "Run Spotter as that user, or set SPOTTER_HOME to a folder of your own.";
    return { name, state: "failed", detail: `${root} belongs to user ${found.uid}.`, fix };
  }
  if ((found.mode & 0o077) === 0) return { name, state: "ok", detail: root };
  return {
    name,
    state: "warning",
    detail: `Other users can look into ${root}.`,
    fix: `chmod 700 ${root}`,
  };
}

export function checkDisk({ root }: Home): Check {
  let folder = root;
  while (!existsSync(folder)) folder = dirname(folder);
  const { bavail, bsize } = statfsSync(folder);
  const free = (bavail * bsize) / GIGABYTE;
  const found = { name: "Disk", detail: `${free.toFixed(1)} GB are free.` };
  if (free >= 1) return { ...found, state: "ok" };
  const fix = "Free some space: on a full disk no message can be stored.";
  return { ...found, state: free < 0.05 ? "failed" : "warning", fix };
}

export function checkLedger({ ledger }: Home): Check {
  const name = "Ledger";
  const exists = existsSync(ledger);
  try {
    const database = exists ? openDatabase(ledger, { readonly: true }) : openDatabase(":memory:");
    const verdict = database.pragma("quick_check(1)", { simple: true });
    database.close();
    if (verdict !== "ok") throw new Error(String(verdict));
    return { name, state: "ok", detail: exists ? "It is intact." : "There is none yet." };
  } catch (error) {
    const detail = reasonOf(error).split("\n")[0] ?? "";
    if (error instanceof SettingsError) return { name, state: "failed", detail };
    const fix = /module|bindings/i.test(detail)
      ? "SQLite is not installed for this Node. Run `make start`, or install the package again."
      : "Put a backup in place with `spotter restore FILE`.";
    return { name, state: "failed", detail, fix };
  }
}
