// Loads a plugin's module and checks the shape of what it adds. It is the owner's code, and runs
// with the gateway's rights; every way in which loading can fail is an error that names the fix.
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Home } from "../../../core/ports/home.ts";
import type { Additions } from "../../../core/ports/plugin.ts";
import { setting } from "../../../core/ports/settings.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { shellLine } from "../../places/shell.ts";

type Folders = Pick<Home, "root" | "state">;

const PATIENCE_SECONDS = 10;

const method = z.custom((it) => typeof it === "function", "expected a function");
const name = z.string().regex(/^[a-z][\w-]*$/i, "expected letters, digits, - and _");
const settings = z.record(z.string(), z.object({ parse: method }));
const shape = z.strictObject({
  channels: z
    .array(z.object({ name, settings, isConfigured: method, allowedUsers: method, open: method }))
    .optional(),
  agents: z.array(z.object({ name, settings, open: method })).optional(),
  triggers: z.array(z.object({ name, schema: z.object({ safeParse: method }) })).optional(),
});

/** The path of a plugin that is a file, and not a package. */
export function fileOf(source: string, { root }: Folders): string | undefined {
  const isScript = /\.[cm]?[jt]s$/.test(source) && !existsSync(join(root, "node_modules", source));
  return /^[./~]/.test(source) || isScript ? resolvePath(root, source) : undefined;
}

/** Whether a stack has a frame in the plugin's file or package. */
export function isInStack(stack: string, source: string, home: Folders): boolean {
  const [folder = ""] = /^(@[^/]+\/)?[^/]+/.exec(source) ?? [];
  const file = fileOf(source, home);
  const path = file ?? join(home.root, "node_modules", folder);
  if (!existsSync(path)) return false;
  const real = realpathSync(path);
  return [real, pathToFileURL(real).href].some((it) => stack.includes(it + (file ? ":" : "/")));
}

export async function loadPlugin(source: string, home: Folders): Promise<Additions> {
  const { default: plugin } = await inTime(importFrom(source, home));
  if (typeof plugin !== "function") {
    throw new Error("Its default export must be a function: see docs/extending.md.");
  }
  const additions: unknown = await inTime(plugin({ z, setting }));
  const { error } = shape.safeParse(additions);
  if (!error) return additions as Additions;
  const faults = error.issues.map((it) => `${it.path.join(".") || "the result"}: ${it.message}`);
  throw new Error(`What it returns is not valid. ${faults.join("; ")}.`);
}

/** A plugin that hangs must not keep the gateway from starting. */
export async function inTime<T>(work: T | Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const error = new Error(`It was not ready after ${PATIENCE_SECONDS} seconds.`);
    timer = setTimeout(reject, PATIENCE_SECONDS * 1000, error);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

async function importFrom(source: string, home: Folders): Promise<{ default?: unknown }> {
  const file = fileOf(source, home);
  if (file && !existsSync(file)) throw new Error(`There is no file ${file}.`);
  if (file) return import(pathToFileURL(file).href);
  // Node looks for a package from the module that imports it, so that module must be in the home.
  const importer = join(home.state, "import-plugin.mjs");
  mkdirSync(home.state, { recursive: true, mode: 0o700 });
  if (!existsSync(importer)) writeFileSync(importer, "export default (name) => import(name);\n");
  const load = (await import(pathToFileURL(importer).href)).default;
  return load(source).catch((error: NodeJS.ErrnoException) => {
    if (error?.code !== "ERR_MODULE_NOT_FOUND" || !error.message.includes(importer)) throw error;
    const install = shellLine(["npm", "install", "--prefix", home.root, source]);
    throw new Error(`It is not installed. Run: ${install}`);
  });
}
