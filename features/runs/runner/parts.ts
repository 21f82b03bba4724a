// What the runner's files share.
import type { Base } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { Agents } from "../../../core/ports/agent.ts";
import type { Home } from "../../../core/ports/home.ts";
import type { Places } from "../../../core/ports/place.ts";
import type { Restorable } from "../../../core/ports/restorable.ts";
import type { SpotterCommand } from "../../../core/ports/runner.ts";
import type { RunHooks } from "../hooks.ts";
import type { Quota } from "../quota/index.ts";
import type { Always } from "./always.ts";
import type { Progress } from "./attempt.ts";
import type { Endings } from "./endings.ts";
import type { Notes } from "./notes.ts";
import type { Processes } from "./processes.ts";
import type { Profiles } from "./profiles.ts";
import type { Sessions } from "./sessions.ts";
import type { Settings } from "./settings.ts";
import type { Toolbox } from "./toolbox.ts";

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

export interface Parts extends Pick<Base, "kernel" | "people" | "log" | "timezone">, RunnerPorts {
  settings: Settings;
  hooks: RunHooks;
  quota: Quota;
  profiles: Profiles;
  sessions: Sessions;
  processes: Processes;
  always: Always;
  notes: Notes;
  toolbox: Toolbox;
  endings: Endings;
  /** By run. A message that was offered to a turn and not taken keeps its id for its own turn. */
  promptIds: Map<number, string>;
}
