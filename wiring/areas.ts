import type { Area } from "./core.ts";

/** In the order in which their features start. */
export const areas: Record<string, Area> = {};
