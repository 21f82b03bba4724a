// What a plugin's author imports: the interfaces, and the checks that each kind must pass.

export type { Address, AttachedFile, Failure, Language, Usage } from "../core/kernel/index.ts";
export type * from "../core/ports/agent.ts";
export type * from "../core/ports/channel.ts";
export type * from "../core/ports/check.ts";
export type * from "../core/ports/log.ts";
export type * from "../core/ports/place.ts";
export type * from "../core/ports/plugin.ts";
export * from "../core/ports/settings.ts";
export * from "../core/ports/trigger.ts";
export { resolvePath } from "../core/system/paths.ts";
export * from "./conformance/agent.ts";
export * from "./conformance/channel.ts";
export { localPlace } from "./conformance/local-place.ts";
export * from "./conformance/trigger.ts";
