// What a domain is built of: the base that it is handed, actions, hooks and marks.
export * from "./action.ts";
export * from "./actions.ts";
export * from "./base.ts";
export * from "./hook.ts";
export * from "./mark.ts";
