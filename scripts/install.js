// Installs the dependencies when they are missing or stale, and names what a failure needs.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { lstatSync } from "node:fs";

const COMPILER = `
better-sqlite3 has no ready-made binary here, or it could not be downloaded, so it must be compiled.
That needs a C++ compiler, make and Python. Install them, then run make again:
  Debian, Ubuntu   sudo apt install build-essential python3
  Fedora           sudo dnf install gcc-c++ make python3
  Alpine           sudo apk add build-base python3
  macOS            xcode-select --install
Node 22 and later need none, given glibc 2.34. With ignore-scripts set, npm builds nothing.`;

const OLD_GLIBC = `
This system's glibc is older than 2.34, as on Debian 11 and Ubuntu 20.04, and SQLite's newest module
does not load on it. Use Node 24, for which there is an older module. If that fails too:`;

function fail(words) {
  console.error(words);
  process.exit(1);
}

async function npm(...args) {
  const child = spawn("npm", args, { stdio: ["ignore", "inherit", "pipe"] });
  let said = "";
  child.stderr.on("data", (chunk) => {
    said += chunk;
    process.stderr.write(chunk);
  });
  const [code] = await once(child, "close").catch(() =>
    fail("Install npm, which comes with Node."),
  );
  if (code === 0) return;
  fail(
    /gyp ERR!/.test(said)
      ? COMPILER
      : "\nnpm failed, as it says above. Mend that and run make again.",
  );
}

/** Why no SQLite module loads, if none does. The older one also serves an old glibc. */
function sqliteFault() {
  const names = major < 22 ? ["better-sqlite3"] : ["better-sqlite3-13", "better-sqlite3"];
  let said = "";
  for (const name of names) {
    const probe = ["--input-type=commonjs", "-e", `new (require("${name}"))(":memory:")`];
    const { status, stderr } = spawnSync(process.execPath, probe, { encoding: "utf8" });
    if (status === 0) return undefined;
    said += stderr;
  }
  return /GLIBC/.test(said) ? OLD_GLIBC + COMPILER : COMPILER;
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 16)) {
  fail(`This is Node ${process.versions.node}. Install 20.16 or later: https://nodejs.org`);
}

const stat = (path) => lstatSync(path, { throwIfNoEntry: false });
// A link's packages belong to another checkout, and `npm ci` would empty them.
if (!stat("node_modules")?.isSymbolicLink()) {
  const installedAt = stat("node_modules/.package-lock.json")?.mtimeMs ?? 0;
  const isStale = installedAt < stat("package-lock.json").mtimeMs || !stat("node_modules/esbuild");
  // SQLite's module also fails to load after a change of Node.
  if (isStale || sqliteFault()) {
    console.log("Installing the dependencies. If SQLite must be compiled, that takes two minutes.");
    await npm("ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund");
    // npm drops an optional package that it cannot build, and says nothing.
    const fault = sqliteFault();
    if (fault) fail(fault);
  }
}
