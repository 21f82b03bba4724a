// Bundles each program into dist/. What is imported on demand becomes a chunk of its own.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
/** A small part of each is used, and installed whole they would add a quarter to Spotter's size. */
const BUNDLED = /^@(modelcontextprotocol|agentclientprotocol)\/sdk/;
/**
 * Nearly every start loads these, which from one file takes less time and memory. Only ES modules
 * belong here: once bundled, a CommonJS package that is imported on demand has no named exports.
 */
const ALWAYS_LOADED = /^(zod|execa|lowdb|jsonc-parser)(\/|$)/;
const { dependencies } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));
const externalPackages = (alsoInside) => ({
  name: "external-packages",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const isTheirs = relative(root, importer).includes("node_modules");
      const isInside = isTheirs ? !(path.split("/")[0] in dependencies) : BUNDLED.test(path);
      return isInside || alsoInside?.test(path) || !importer ? undefined : { external: true };
    }),
});
/**
 * Importing one of these loads all that it otherwise loads on demand, which delays the first poll by
 * a tenth. So the bundles ask Node for them by name: each import is marked, and then rewritten.
 */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|crypto|util|https?)$/ }, ({ path, kind }) =>
      kind === "import-statement"
        ? { path: `lazy-${path}`, external: true, sideEffects: false }
        : undefined,
    );
    bundler.onEnd(({ metafile }) => {
      for (const name of Object.keys(metafile?.outputs ?? {}).filter((it) => it.endsWith(".js"))) {
        const code = readFileSync(join(root, name), "utf8").replace(
          /^import ([\w\s,{}*$]+?) from "lazy-(node:\w+)";/gm,
          (_, names, path) => {
            const targets = names.replace("* as ", "").replaceAll(" as ", ": ");
            const each = targets.match(/\{[^}]*\}|[\w$]+/g);
            return `var ${each.map((it) => `${it} = process.getBuiltinModule("${path}")`).join()};`;
          },
        );
        if (code.includes('"lazy-node:'))
          throw new Error(`An import in ${name} was not rewritten.`);
        writeFileSync(join(root, name), code);
      }
    });
  },
};
const common = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [externalPackages()],
  loader: { ".md": "text", ".mk": "text", ".sh": "text", ".html": "text", ".css": "text" },
  sourcemap: true,
  metafile: true,
  logLevel: "warning",
};

rmSync(`${root}/dist`, { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...common,
    splitting: true,
    plugins: [lazyBuiltins, externalPackages(ALWAYS_LOADED)],
    mainFields: ["module", "main"],
    // Bundled CommonJS asks for Node's own modules with `require`.
    banner: { js: "const require = process.getBuiltinModule;" },
    entryPoints: { gateway: "gateway.ts", cli: "cli/main.ts" },
  }),
  // Apart from the programs, whose chunks it would otherwise cut smaller.
  build({ ...common, entryPoints: { index: "adapters/index.ts" } }),
  // Local speech recognition runs apart, and `spotter voice install` tries it on the sample.
  build({
    ...common,
    loader: { ".ogg": "copy" },
    entryPoints: {
      listener: "adapters/speech/local/listener.ts",
      sample: "adapters/speech/local/sample.ogg",
    },
  }),
  // The console's page, with its libraries inside.
  build({
    absWorkingDir: root,
    outdir: "dist/console",
    entryPoints: ["main.tsx", "style.css", "index.html", "icon.svg"].map(
      (name) => `features/console/page/${name}`,
    ),
    loader: { ".html": "copy", ".svg": "copy" },
    target: ["chrome111", "firefox121", "safari16.4"],
    format: "esm",
    bundle: true,
    minify: true,
    metafile: true,
    logLevel: "warning",
  }),
  // One file with no chunks, so that nothing else can keep it from starting.
  build({ ...common, entryPoints: { supervisor: "cli/supervisor/main.ts" } }),
]).catch(() => process.exit(1)); // esbuild has printed the errors.

// Tests run the source, where this works, so only the build can notice.
for (const { entryPoint, exports } of Object.values(results[0].metafile.outputs)) {
  if (!entryPoint?.includes("node_modules/") || exports.join() !== "default") continue;
  console.error(`${entryPoint} loses its named exports when bundled. Leave its package out.`);
  process.exit(1);
}

// A release that was copied from a build has no `features/`.
cpSync(`${root}/features/memory/starter`, `${root}/dist/starter`, { recursive: true });
cpSync(`${root}/features/automation/recipes/ready`, `${root}/dist/recipes`, { recursive: true });

// What is bundled keeps its licence.
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const folders = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
const licences = [...new Set(folders)].sort().flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map(
      (name) =>
        `# ${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, folder, name))}`,
    ),
);
writeFileSync(`${root}/dist/LICENSES.txt`, licences.join("\n"));
