// The one change that memory, skills, self-update and delivery share: a base, a diff, checks, an
// approval bound to their hash, and a commit that can be taken back.
export { type Changes, createChanges, shortId } from "./actions.ts";
export { type ApprovalDraft, askApproval, decisionOf, hashOf, renderChecks } from "./approval.ts";
export { type FileDiff, parsePatch, renderDiff } from "./diff.ts";
export { maskPatch } from "./masking.ts";
export { type Commit, openRepository, type Repository } from "./repository.ts";
export {
  type Concern,
  describeConcern,
  describeSecrets,
  scan,
  scanAdded,
  showInvisible,
} from "./scan.ts";
