// What tasks and deliveries share: work that goes on in steps, each a run or a question, with the
// rights of whoever asked for it.
export { Docket, type DocketNeeds, type Item, type Over } from "./docket.ts";
export {
  type Asker,
  type Origin,
  originOf,
  ownersOf,
  pushBack,
  refuseIfNested,
  STEP,
  stepOf,
} from "./origin.ts";
export {
  addWorktree,
  commitOf,
  isAncestor,
  mainOf,
  merge,
  removeWorktree,
  topOf,
} from "./worktree.ts";
