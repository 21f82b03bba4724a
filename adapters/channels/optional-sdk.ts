// The less common channels' SDKs are optional dependencies, so one may be missing.
import { createRequire } from "node:module";
import { SettingsError } from "../../core/ports/settings.ts";

export function requireSdk<Sdk>(name: string): Sdk {
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
    throw new SettingsError(`The package ${name} is missing. Run: npm install --include=optional`);
  }
}
