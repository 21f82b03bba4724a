// Reads a patch. It needs nothing of Node, so the console's page uses it too.

export interface FileDiff {
  path: string;
  state: "added" | "removed" | "changed";
  binary: boolean;
  added: number;
  removed: number;
  /** Each begins with `+`, `-` or a space; `@@` stands between two hunks. */
  lines: string[];
}

function pathOf(header: string): string {
  const pair = header.slice("diff --git ".length);
  // Without a rename both halves are the same, whatever the name holds.
  const half = pair.slice((pair.length + 1) / 2);
  const same = pair.startsWith(half.replace("b/", "a/"));
  const last = same ? half : pair.slice(pair.search(/ "?b\//) + 1);
  return last.replace(/^"(.*)"$/, "$1").slice(2);
}

/** Reads what `git diff` prints. */
export function parsePatch(patch: string): FileDiff[] {
  const files: FileDiff[] = [];
  let inHunks = false;
  for (const line of patch.split("\n")) {
    const file = files.at(-1);
    if (line.startsWith("diff --git ")) {
      const counts = { added: 0, removed: 0, lines: [] };
      files.push({ path: pathOf(line), state: "changed", binary: false, ...counts });
      inHunks = false;
    } else if (!file) continue;
    else if (line.startsWith("@@")) {
      if (inHunks) file.lines.push("@@");
      inHunks = true;
    } else if (inHunks) {
      if (/^[-+ ]/.test(line)) file.lines.push(line.replace(/\r$/, ""));
      if (line.startsWith("+")) file.added += 1;
      if (line.startsWith("-")) file.removed += 1;
    } else if (line.startsWith("new file")) file.state = "added";
    else if (line.startsWith("deleted file")) file.state = "removed";
    else if (/^(Binary files|GIT binary patch)/.test(line)) file.binary = true;
    else if (/^(new mode|rename from)/.test(line)) file.lines.push(` (${line})`);
  }
  return files;
}
