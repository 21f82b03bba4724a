import { readState } from "../cli/supervisor/state.ts";
import type { Feature } from "../core/ports/feature.ts";
import { createRetention } from "../features/runs/retention/index.ts";
import type { Core } from "./core.ts";

export const settings = {};

export function wire({ kernel, home, log }: Core): Feature[] {
  const isOnProbation = (): boolean => readState(home.releases)?.trial !== undefined;
  return [createRetention({ kernel, isOnProbation, log })];
}
