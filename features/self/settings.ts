import { setting, type Values } from "../../core/ports/settings.ts";

export const settings = {
  SPOTTER_DRAIN_WAIT: setting.duration(
    "How long a restart waits for running work before it asks whether to go on waiting.",
    "10m",
  ),
  SPOTTER_START_LIMIT: setting.duration("How long a new release has to start and answer.", "60s"),
  SPOTTER_PROBATION: setting.duration(
    "How long a new release must last before it becomes the last good one.",
    "5m",
  ),
  SPOTTER_CONFIRM_WAIT: setting.duration(
    "After a change to how messages come in, how long a release waits to hear from an owner.",
    "30m",
  ),
  SPOTTER_SNAPSHOT_AFTER: setting.duration(
    "When, after its first start, a build gets its own copy of node_modules.",
    "15s",
  ),
};

export type Settings = Values<typeof settings>;
