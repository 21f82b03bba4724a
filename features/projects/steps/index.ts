// What tasks and deliveries share: work that goes on in steps, each a run or a question, with the
// rights of whoever asked for it.

export {
  itemOf,
  type Origin,
  originOf,
  ownersOf,
  pushBack,
  refuseIfNested,
  stepOf,
} from "./origin.ts";
export { type Item, type Over, Workflow } from "./workflow.ts";
export {
  addWorktree,
  commitOf,
  isAncestor,
  mainOf,
  merge,
  removeWorktree,
  topOf,
} from "./worktree.ts";
