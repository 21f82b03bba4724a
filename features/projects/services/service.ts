import type { Verb } from "./targets.ts";

export interface Service {
  name: string;
  /** Unset: the workspace. */
  project?: string;
  directory: string;
  verbs: Verb[];
}

/** What `services.list` gives for each. */
export interface ServiceState extends Service {
  state: "up" | "down" | "unknown";
  detail: string;
}

export function labelOf({ name, project }: Service): string {
  return project ? `${project}/${name}` : name;
}
