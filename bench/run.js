// `node bench/run.js` takes every measurement and rewrites the table in docs/performance.md.
// `node bench/run.js NAME...` takes only those, and only prints them.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const NAMES =
  "reply start confined crowd events idle size taps prompt recall search year checkpoint".split(
    " ",
  );
const TABLE = /(?<=<!-- table -->\n)[\s\S]*(?=<!-- end of table -->)/;
const root = join(import.meta.dirname, "..");
const page = join(root, "docs/performance.md");

/** Node 20 runs no TypeScript. The bundle lies as deep as tests/support, whose paths it takes along. */
async function load(name) {
  const outfile = join(root, `dist/bench/${name}-${process.pid}.js`);
  await build({
    entryPoints: [join(root, "bench", `${name}.ts`)],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    loader: { ".md": "text", ".mk": "text", ".sh": "text" },
  });
  return import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
}

function line({ figure, spotter, baseline = "", target = "", holds }) {
  const verdict = holds === undefined ? "" : holds ? "yes" : "**no**";
  return `| ${[figure, spotter, baseline, target, verdict].join(" | ")} |`;
}

const chosen = process.argv.slice(2);
if (!chosen.every((name) => NAMES.includes(name))) {
  console.error(`Usage: node bench/run.js [${NAMES.join(" | ")}]...`);
  process.exit(2);
}

const machine = [
  `${availableParallelism()} cores of ${cpus()[0].model.trim()}`,
  `${Math.round(totalmem() / 2 ** 30)} GB`,
  type(),
  `Node ${process.versions.node}`,
  `load ${loadavg()[0].toFixed(1)} at the start`,
];
const lines = ["| Figure | Spotter | Baseline | Target | Holds |", "|---|---|---|---|---|"];
let failures = 0;
console.log(lines.join("\n"));
for (const name of chosen.length > 0 ? chosen : NAMES) {
  const began = Date.now();
  let rows;
  try {
    rows = await (await load(name)).measure();
  } catch (error) {
    console.error(error);
    failures += 1;
    rows = [{ figure: `\`${name}\``, spotter: "could not be measured" }];
  }
  lines.push(...rows.map(line));
  console.log(rows.map(line).join("\n"));
  console.error(`(${name} took ${Math.round((Date.now() - began) / 1000)} s)`);
}
if (chosen.length === 0) {
  const table = `\n${machine.join(", ")}.\n\n${lines.join("\n")}\n\n`;
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(TABLE, () => table),
  );
}
process.exit(failures > 0 ? 1 : 0);
