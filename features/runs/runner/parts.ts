// What the runner's files share.
import type { Run } from "../../../core/kernel/index.ts";
import type { Agents } from "../../../core/ports/agent.ts";
import type { Home } from "../../../core/ports/home.ts";
import type { Places } from "../../../core/ports/place.ts";
import type { Restorable } from "../../../core/ports/restorable.ts";
import type { SpotterCommand } from "../../../core/ports/runner.ts";
import type { Progress } from "./attempt.ts";

export interface RunnerPorts {
  agents: Agents;
  places: Places;
  cli: SpotterCommand;
  /** Spotter's home and the user's. Unset where there is no disk, as in the simulation. */
  folders?: { home: Home; user: string };
  /** What the checkpoints hold. Without it, nothing is written unasked. */
  restorable?(): Restorable | undefined;
  show(run: Run, progress: Progress): void;
}
