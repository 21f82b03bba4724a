// An agent's calls of a service's targets. In a sandbox a start exits 0 and dies, and a status sees
// no process, so the first runs outside it and the second is answered by the gateway.
import { quote } from "shell-quote";
import type { Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import type { Outside } from "../../../core/ports/scope.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { innermost, loneCommand, programOf } from "../../runs/index.ts";

const QUIET = ["-s", "--silent", "--no-print-directory"];

function changesService(line: string): boolean {
  return innermost(line).some(
    (command) =>
      /^g?make$/.test(programOf(command)) &&
      command.words.some((word) => /^[^-=/][^=/]*-(start|stop|restart)$/.test(word)),
  );
}

/** `has` says whether the run may look at that target of a directory. */
export async function serviceCommand(
  run: Run,
  { command = "", directory: start = run.directory ?? "/", sandbox }: ToolCall,
  has: (directory: string, name: string, verb: "status" | "logs") => Promise<boolean>,
): Promise<Outside | undefined> {
  if (changesService(command)) return {};
  const { words = [], folder = "." } = loneCommand(command) ?? {};
  const [program, ...rest] = words.filter((word) => !QUIET.includes(word));
  const [at = ".", ...goals] = rest[0] === "-C" ? rest.slice(1) : [".", ...rest];
  const [, name, verb] = /^(.+)-(status|logs)$/.exec(goals.join(" ")) ?? [];
  if (!sandbox || program !== "make" || !name || (verb !== "status" && verb !== "logs"))
    return undefined;
  const directory = resolvePath(resolvePath(start, folder), at);
  if (!(await has(directory, name, verb))) return undefined;
  const options = ["--name", name, "--directory", directory, "--show", verb];
  return { unasked: true, command: `spotter service-state ${quote(options)}` };
}
