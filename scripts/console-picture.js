// Runs tests/features/console/web/picture.ts, which Node 20 cannot run as it is. Build first.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// As deep in the checkout as tests/support, whose files find the rest from where they lie.
const bundle = new URL("../.cache/console/picture.js", import.meta.url);
await build({
  entryPoints: [
    fileURLToPath(new URL("../tests/features/console/web/picture.ts", import.meta.url)),
  ],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
await import(bundle);
