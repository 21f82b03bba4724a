import type { Item, Origin } from "../steps/index.ts";
import type { Policy } from "./policy.ts";

export type Stage =
  | "queued"
  | "prepare"
  | "consent"
  | "check"
  | "review"
  | "approval"
  | "merge"
  | "release"
  | "unsure"
  | "revert"
  | "rollback";

export type Outcome =
  | "merged"
  | "released"
  | "unprepared"
  | "checkFailed"
  | "reviewRefused"
  | "unreviewed"
  | "rejected"
  | "unmerged"
  | "rolledBack"
  | "reverted"
  | "broken"
  | "stopped";

/** Why a person must look, whatever the policy says. */
export type Caution = "rights" | "policy" | "sensitive" | "scan";

/** The commit as merged with main, off to one side. */
export interface Candidate {
  /** Main's commit that it was made on. */
  base: string;
  commit: string;
  /** Of the branch's commit and the patch: what a review or an approval is of. */
  hash: string;
  policy: Policy;
  cautions: Caution[];
  /** Its checks can be run in a sandbox. */
  confinable: boolean;
}

export interface Delivery extends Item {
  repository: string;
  main: string;
  branch: string;
  commit: string;
  /** The number of the pull request that the commit is fetched from. */
  pull?: number;
  origin: Origin;
  stage: Stage;
  /** How often it has been prepared, since main may move meanwhile. */
  rounds: number;
  candidate?: Candidate;
  checksPassed: number;
  review?: { hash: string; run: number };
  approvedHash?: string;
  /** The last job that moved main. */
  moved?: number;
  /** The branch had further commits when this one was merged. */
  behind?: boolean;
  outcome?: Outcome;
  /** The runs whose words explain the outcome. */
  evidence: number[];
}

/** From the merge on, a delivery has main to itself, and is seen through. */
export function holdsMain({ stage }: Delivery): boolean {
  return ["merge", "release", "unsure", "revert", "rollback"].includes(stage);
}
