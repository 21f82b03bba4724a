/** One line of `spotter doctor`. */
export interface Check {
  name: string;
  state: "ok" | "warning" | "failed";
  /** What was found. */
  detail: string;
  /** What to do about it. */
  fix?: string;
}
