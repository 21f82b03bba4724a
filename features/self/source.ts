// In the default mode an owner's turn may read and edit the checkout unasked, from any project.
// Such edits do nothing until a restart, which shows them all and asks once. What would take effect
// without one, or is not in that diff, is left to the usual permissions.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Run, Work } from "../../core/kernel/index.ts";
import type { ToolCall } from "../../core/ports/agent.ts";
import type { Home } from "../../core/ports/home.ts";
import type { Outside, ScopePart } from "../../core/ports/scope.ts";
import { isInside, mayBeInside, pathInside, resolvePath } from "../../core/system/paths.ts";
import { loneCommand } from "../runs/index.ts";

type Places = Pick<Home, "source" | "root" | "workspace">;

const PRIVATE = /(^|\/)\.env($|[./])/i;
const NOT_SOURCE = /(^|\/)(\.|node_modules(\/|$))|^(bin|dist)(\/|$)/i;
/** A build in these goes live at the next start. */
const LIVE = ["bin", "dist", "node_modules"];

function isOwnersHere({ trust, permissions, sandbox, place }: Run): boolean {
  return trust === "owner" && permissions === "edits" && !sandbox && !place;
}

/** What takes effect with no restart's question. Commits stay possible: git's config is guarded anyway. */
export function liveFiles({ directory = "" }: Work, places: Places): ScopePart | undefined {
  const { source, root, workspace } = places;
  const reaches = (folder: string): boolean => isInside(folder, source) || isInside(source, folder);
  if (!existsSync(source) || ![directory, workspace].some(reaches)) return undefined;
  const dotted = readdirSync(source).filter((name) => name.startsWith(".") && name !== ".git");
  const live = [...LIVE, ".npmrc", ".env", ...dotted].map((name) => join(source, name));
  // The home may be a dot folder of the checkout, and the run's own directory inside it.
  return { executed: live.filter((path) => !isInside(path, root) && !isInside(path, directory)) };
}

/** A restart shows its own question, and reaches the gateway only from outside the sandbox. */
export function restartCommand(run: Run, call: ToolCall, places: Places): Outside | undefined {
  const { words = [], folder = "." } = loneCommand(call.command ?? "") ?? {};
  if (!isOwnersHere(run)) return undefined;
  if (words[0] === "spotter")
    return /^restart( --plain)?$/.test(words.slice(1).join(" ")) ? { unasked: true } : undefined;
  const [program, ...rest] = words;
  const [at = ".", ...goals] = rest[0] === "-C" ? rest.slice(1) : [".", ...rest];
  if (program !== "make" || goals.join(" ") !== "gateway-restart") return undefined;
  const start = call.directory ?? run.directory ?? places.workspace;
  const where = resolvePath(resolvePath(start, folder), at);
  const isOwn = [places.source, places.workspace].some((it) => pathInside(it, where) === "");
  return isOwn ? { unasked: true, command: "spotter restart" } : undefined;
}

export function isSelfWork(run: Run, call: ToolCall, places: Places): boolean {
  if (!isOwnersHere(run) || (call.kind !== "read" && call.kind !== "edit")) return false;
  const isHomeInside = isInside(places.source, places.root);
  const isSource = (path: string): boolean => {
    const way = pathInside(places.source, path);
    if (way === undefined || PRIVATE.test(way)) return false;
    if (isHomeInside && mayBeInside(places.root, path)) return false;
    return call.kind === "read" || !NOT_SOURCE.test(way);
  };
  return call.paths.length > 0 && call.paths.every(isSource);
}

/** Whether the call may change the checkout's packages, which a new build still borrows. */
export function mayTouchPackages(run: Run, call: ToolCall | undefined, source: string): boolean {
  if (call && !call.command) return false;
  return isInside(source, run.directory ?? "") || !!call?.command?.includes(source);
}
