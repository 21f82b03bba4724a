import type { Base } from "../../core/domain/index.ts";
import type { Runner } from "../../core/ports/runner.ts";
import type { Repository } from "../changes/index.ts";
import type { Workspace } from "../memory/index.ts";
import type { RunHooks } from "../runs/index.ts";

/** What the parts of this domain work with. */
export interface Context extends Base {
  runner: Runner;
  hooks: RunHooks;
  workspace: Workspace;
  repository: Repository;
}
