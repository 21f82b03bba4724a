// Bundles each program into dist/. What is imported on demand becomes a chunk of its own.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
/** A small part of each is used, and installed whole they would add a quarter to Spotter's size. */
const BUNDLED = /^@(modelcontextprotocol|agentclientprotocol)\/sdk/;
const { dependencies } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));
const externalPackages = {
  name: "external-packages",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const isTheirs = relative(root, importer).includes("node_modules");
      const isInside = isTheirs ? !(path.split("/")[0] in dependencies) : BUNDLED.test(path);
      return isInside || !importer ? undefined : { external: true };
    }),
};
const common = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [externalPackages],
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
    entryPoints: { gateway: "cli/gateway/main.ts", cli: "cli/main.ts" },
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
    entryPoints: [
      "main.tsx",
      "style.css",
      "index.html",
      "icon.svg",
      "icon.png",
      "manifest.json",
    ].map((name) => `features/console/page/${name}`),
    loader: { ".html": "copy", ".svg": "copy", ".png": "copy", ".json": "copy" },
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
