// Code delivery: a commit goes through checks, review and approval to main, and is released.

export type { Outcome, Stage } from "./delivery.ts";
export { createDelivery, type DeliverySummary } from "./feature.ts";
export { Pipeline } from "./pipeline.ts";
export { failedDeliveries, headlineOf } from "./report.ts";
