import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_CHECKPOINT_FILES: setting.number(
    "A directory with more files than this gets no checkpoints, and so no /undo. 0 turns them off.",
    { min: 0, max: 1_000_000, whole: true },
    100_000,
  ),
  SPOTTER_CHECKPOINT_MB: setting.number(
    "The most that all checkpoints take together. A directory may take 40% of it, and a file 5%.",
    { min: 10, max: 10_000_000, whole: true },
    5000,
  ),
};
