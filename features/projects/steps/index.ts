// What tasks and deliveries share: work that goes on in steps, each a run or a question, with the
// rights of whoever asked for it.

export * from "./origin.ts";
export * from "./workflow.ts";
export * from "./worktree.ts";
