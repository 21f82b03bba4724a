import type { Permissions, Trust } from "./nouns.ts";

const TRUST: Trust[] = ["outside", "guest", "member", "owner"];
const PERMISSIONS: Permissions[] = ["read", "ask", "edits", "full"];

export function lesserTrust(one: Trust, other: Trust): Trust {
  return TRUST.indexOf(one) <= TRUST.indexOf(other) ? one : other;
}

export function lesserPermissions(one: Permissions, other: Permissions): Permissions {
  return PERMISSIONS.indexOf(one) <= PERMISSIONS.indexOf(other) ? one : other;
}

/** Whether work with this trust is fed by text that no admitted person wrote. */
export function isOutside(trust: Trust): boolean {
  return trust === "outside" || trust === "guest";
}
