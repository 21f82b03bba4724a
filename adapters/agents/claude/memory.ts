// Where the CLI keeps its own notes on a directory. Under Spotter it neither reads nor writes
// them, but sessions begun in a terminal do.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../../../core/ports/settings.ts";
import { realPath, resolvePath } from "../../../core/system/paths.ts";
import { homeOf } from "../../places/programs.ts";
import { userSettings } from "./provider.ts";
import { configFolder, projectName } from "./transcripts.ts";

function repositoryOf(directory: string): string | undefined {
  if (existsSync(join(directory, ".git"))) return directory;
  return dirname(directory) === directory ? undefined : repositoryOf(dirname(directory));
}

/** They are kept by repository, and were kept by directory before it became part of one. */
export function memoryFolders(environment: Environment, directory: string): string[] {
  const real = realPath(directory);
  const projects = join(configFolder(environment), "projects");
  const usual = [real, repositoryOf(real) ?? real].map((it) =>
    join(projects, projectName(it), "memory"),
  );
  const { autoMemoryDirectory: chosen } = userSettings(environment);
  const home = homeOf(environment);
  const named = typeof chosen === "string" && /^(\/|~\/)./.test(chosen);
  return [...new Set([...usual, ...(named ? [resolvePath(home, chosen, home)] : [])])];
}
