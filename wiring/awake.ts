import { openPower } from "../adapters/host/power/index.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { createAwake, settings } from "../features/runs/awake/index.ts";
import type { Core } from "./core.ts";

export { settings };

export function wire({ kernel, environment, childEnvironment, log }: Core): Feature[] {
  const { SPOTTER_KEEP_AWAKE: when } = readSettings(settings, environment);
  const power = when === "off" ? undefined : openPower(childEnvironment);
  return power ? [createAwake({ kernel, power, onMains: when === "mains", log })] : [];
}
