// Proves the guarantees by force; docs/reliability.md has the method. It works on a copy of the
// build, so the checkout may change meanwhile. Exits with 1 if anything was lost, repeated or left.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { mutations } from "./soak/mutations.js";

const SIZES = { steps: 1_000_000, kills: 1000, claude: 20, mutations: 15, undo: 1000, fuzz: 50 };
const FAULTS = ["lost", "repeated", "orphans", "differences", "ownExits"];
const KILLS_PER_HOME = 50;
const HOMES_AT_ONCE = Number(process.env.HOMES ?? 3);
const root = join(import.meta.dirname, "..");
const seed = Number(process.env.SEED ?? 1);

const chosen = process.argv.slice(2).map((argument) => argument.split("="));
if (!chosen.every(([part, size = "1"]) => Object.hasOwn(SIZES, part) && /^[1-9]\d*$/.test(size))) {
  console.error(
    "Usage: node bench/soak.js [steps[=N]] [kills[=N]] [claude[=N]] [mutations[=N]] [fuzz[=N]] [undo[=N]]",
  );
  process.exit(2);
}
const isPortable = ([part]) => part === "steps" || part === "fuzz";
if (!fs.existsSync("/proc/self/environ") && !(chosen.length > 0 && chosen.every(isPortable))) {
  console.error("Orphans are found through /proc, so only the parts `steps` and `fuzz` run here.");
  process.exit(2);
}
const scratch = fs.mkdtempSync(join(tmpdir(), "spotter-soak-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
const frozen = join(scratch, "build");
for (const name of "dist bin bench/soak skills memory todo package.json".split(" "))
  fs.cpSync(join(root, name), join(frozen, name), { recursive: true });
fs.symlinkSync(join(root, "node_modules"), join(frozen, "node_modules"));

/** Node 20 runs no TypeScript. The bundle lies as deep as tests/support, whose paths it takes along. */
async function load(source) {
  const outfile = join(frozen, "bench/soak", `${source.replace(/\W/g, "-")}.js`);
  const options = { bundle: true, format: "esm", platform: "node", packages: "external" };
  await build({
    ...options,
    entryPoints: [join(root, source)],
    outfile,
    loader: { ".md": "text", ".mk": "text", ".sh": "text" },
  });
  return import(pathToFileURL(outfile));
}

const print = (sums) => console.log(` ${Object.entries(sums).map((pair) => ` ${pair.join(" ")}`)}`);

async function kill(total, agent, copy = frozen) {
  const { killRound } = await load("bench/soak/kills.ts");
  const sums = {};
  let left = total;
  async function work() {
    while (left > 0) {
      const kills = Math.min(left, KILLS_PER_HOME);
      left -= kills;
      const counts = await killRound({ build: copy, kills, seed: seed + left, agent });
      for (const [name, count] of Object.entries(counts)) sums[name] = (sums[name] ?? 0) + count;
      print(sums);
    }
  }
  await Promise.all(Array.from({ length: HOMES_AT_ONCE }, work));
  return sums;
}

function mutate({ name, from, to }) {
  const copy = fs.mkdtempSync(join(scratch, "mutant-"));
  fs.cpSync(frozen, copy, { recursive: true });
  const scripts = fs.readdirSync(join(copy, "dist")).filter((file) => file.endsWith(".js"));
  const changed = scripts.filter((file) => {
    const before = fs.readFileSync(join(copy, "dist", file), "utf8");
    const after = before.replace(from, typeof to === "string" ? () => to : to);
    fs.writeFileSync(join(copy, "dist", file), after);
    return after !== before;
  });
  if (changed.length === 0) throw new Error(`The build no longer has this guard: ${name}.`);
  return copy;
}

const isClean = (sums) => FAULTS.every((name) => sums[name] === 0) && sums.effects > 0;
const parts = {
  async steps(steps) {
    const { simulate } = await load("tests/core/kernel/simulation/index.ts");
    const progress = (sums) => sums.steps % 50_000 === 0 && sums.steps < steps && print(sums);
    print(await simulate({ seed, steps, progress }));
    return true;
  },
  async undo(cases) {
    const { destroyAndUndo } = await load("tests/features/projects/checkpoints/destruction.ts");
    await destroyAndUndo(seed, cases);
    return true;
  },
  /** The tests' own fuzzers, with this many times their cases. */
  fuzz(scale) {
    const env = { ...process.env, FUZZ_SCALE: String(scale), SEED: String(seed) };
    const options = { cwd: root, env, stdio: "inherit" };
    return spawnSync("npx", ["vitest", "run", "tests/fuzz"], options).status === 0;
  },
  kills: async (kills) => isClean(await kill(kills, "scripted")),
  claude: async (kills) => isClean(await kill(kills, "claude")),
  async mutations(kills) {
    const noticed = mutations.map(async (mutation) => {
      const count = (await kill(kills, "scripted", mutate(mutation)))[mutation.rises];
      console.log(`  Without "${mutation.name}": ${mutation.rises} ${count}`);
      return count > 0;
    });
    return (await Promise.all(noticed)).every(Boolean);
  },
};

for (const [part, size = SIZES[part]] of chosen.length > 0 ? chosen : Object.entries(SIZES)) {
  const began = Date.now();
  console.log(`${part}: ${size}`);
  const holds = await parts[part](Number(size));
  console.log(
    `${part}: ${holds ? "holds" : "FAILS"} (${Math.round((Date.now() - began) / 1000)} s)`,
  );
  if (!holds) process.exitCode = 1;
}
