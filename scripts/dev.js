// Runs the gateway in a home of its own, and builds and restarts it when its source changes.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { resolve } from "node:path";

const FOLDERS = ["adapters", "cli", "core", "features"];
const env = { SPOTTER_PORT: "7769", ...process.env, SPOTTER_HOME: resolve(".cache/dev-home") };
let gateway;
let reloading = Promise.resolve();
let pause;

async function reload() {
  // A build that fails leaves the running gateway alone.
  if (spawnSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" }).status !== 0) return;
  if (gateway?.kill()) await once(gateway, "exit");
  gateway = spawn(process.execPath, ["--enable-source-maps", "dist/gateway.js"], {
    env,
    stdio: "inherit",
  });
}

function changed() {
  clearTimeout(pause);
  pause = setTimeout(() => {
    reloading = reloading.then(reload);
  }, 100);
}

for (const folder of FOLDERS) watch(folder, { recursive: true }, changed);
watch(".", (_event, name) => name?.endsWith(".ts") && changed());
process.on("SIGTERM", () => process.exit()).on("exit", () => gateway?.kill());
console.log(`To talk to it: SPOTTER_HOME=${env.SPOTTER_HOME} node bin/spotter.js chat`);
changed();
