// What the parts of the notes share: the files, and all that must follow when one changes.
import type { Base } from "../../../core/domain/index.ts";
import { formatDay } from "../../../core/ports/wording.ts";
import type { Repository } from "../../changes/index.ts";
import type { Search } from "../search/index.ts";
import type { Workspace } from "../workspace/index.ts";
import type { Committer } from "./committer.ts";
import type { Corrections } from "./corrections.ts";
import type { Forgotten } from "./forgotten.ts";
import type { Imports } from "./imports.ts";
import type { Snapshots } from "./snapshot.ts";

export interface Notes {
  workspace: Workspace;
  repository: Repository;
  committer: Committer;
  corrections: Corrections;
  forgotten: Forgotten;
  imports: Imports;
  snapshots: Snapshots;
  search: Search;
}

export function today({ kernel, timezone }: Pick<Base, "kernel" | "timezone">): string {
  return formatDay(kernel.now(), timezone);
}
