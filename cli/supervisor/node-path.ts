// Homebrew, nvm and their like keep Node in a folder that is named for its version, and an upgrade
// removes that folder. Whatever starts Node later must then find the one that took its place.
import { fs, path, processes } from "./node.ts";

/** The last folder in a path that is named like `v22.1.0` or `22.1.0_1`. */
const VERSIONED = /^(.*\/v?)(\d+)\.\d+\.\d[^/]*(\/.+)$/s;

/** As one word of a shell. */
export const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Shell that sets `$node`: this one, or one of its major version, or its manager's newest, or any. */
function finder(node: string): string {
  const [, before = "", major, after = ""] = VERSIONED.exec(node) ?? [];
  const versions = major ? ["[2-9][0-9]", major] : [];
  const rising = [
    '/usr/bin/node /usr/local/bin/node /opt/homebrew/bin/node "$(command -v node)"',
    ...versions.map((it) => `${quote(before)}${it}.*${quote(after)}`),
  ];
  return `node=${quote(node)}\n[ -x "$node" ] || for it in ${rising.join(" ")}; do [ -x "$it" ] && node=$it; done`;
}

/** Writes a script that runs Node with these arguments, and then its own. */
export function writeLauncher(file: string, args: string[] = [], node = process.execPath): string {
  const draft = `${file}.${process.pid}.tmp`;
  const line = ['exec "$node"', ...args.map(quote), '"$@"'].join(" ");
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(draft, `#!/bin/sh\n${finder(node)}\n${line}\n`, { mode: 0o700 });
  fs.renameSync(draft, file);
  return file;
}

/** For a process that runs for months: `process.execPath` keeps naming a Node that exists. */
export function followNodeUpgrades(): void {
  let node = process.execPath;
  Object.defineProperty(process, "execPath", {
    get(): string {
      if (fs.existsSync(node)) return node;
      const script = `${finder(node)}\nprintf %s "$node"`;
      node = processes.spawnSync("/bin/sh", ["-c", script], { encoding: "utf8" }).stdout || node;
      return node;
    },
  });
}
