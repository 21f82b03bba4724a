import type { Area } from "./core.ts";
import * as self from "./self.ts";
import * as skills from "./skills.ts";

/** In the order in which their features start. */
export const areas: Record<string, Area> = {
  skills,
  self,
};
