// Which agents and profiles there are, and which of them a conversation talks to.
export { agents } from "./choosing.ts";
export { Crashes } from "./crashes.ts";
export { type PluginState, plugins } from "./plugins.ts";
export { type Listing, survey } from "./roster.ts";
