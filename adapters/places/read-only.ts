// This machine, for a program that should only look. It sees the real processes and ports, and so
// the truth about a service, but writes no file and cannot reach Spotter's secrets or its socket.
import { existsSync, statSync } from "node:fs";
import type { Launch, Place } from "../../core/ports/place.ts";
import { isInside, realPath } from "../../core/system/paths.ts";

/** Root keeps what it needs to ask after another user's process, and to read that one's logs. */
const ROOTS = ["--cap-drop", "ALL", "--cap-add", "CAP_KILL", "--cap-add", "CAP_DAC_READ_SEARCH"];

export function readOnlyPlace(local: Place, bubblewrap: string, hidden: string[]): Place {
  function confine({ program, args, directory, env, ...rest }: Launch): Launch {
    const present = [...new Set(hidden.filter(existsSync).map(realPath))];
    const outermost = present.filter((it) => !present.some((up) => up !== it && isInside(up, it)));
    const own = realPath(directory);
    const options = [
      ...["--ro-bind", "/", "/", "--dev", "/dev", ...(process.getuid?.() === 0 ? ROOTS : [])],
      ...outermost.flatMap((path) =>
        statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path],
      ),
      ...(outermost.some((it) => isInside(it, own)) ? ["--ro-bind", own, own] : []),
    ];
    return {
      ...rest,
      program: bubblewrap,
      args: [...options, "--", program, ...args],
      directory,
      // The real /tmp holds pid files, and a shell needs some folder for its here-documents.
      env: { ...env, TMPDIR: "/dev/shm" },
    };
  }
  return { name: "read-only", sharesFiles: true, launch: (it) => local.launch(confine(it)) };
}
