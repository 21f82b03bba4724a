import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Place } from "../../core/ports/place.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { openLocal } from "../places/local/index.ts";

/** This machine, as the `place` of an agent's driver. */
export function localPlace(environment: Environment = { PATH: process.env.PATH }): Promise<Place> {
  return openLocal(join(tmpdir(), `spotter-checks-${process.getuid?.()}`), environment);
}
