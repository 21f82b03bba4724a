// The owner's edits from the console. Each is a commit of its own, and none replaces a text that
// its author has not seen.
import { basename, join } from "node:path";
import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import { excerpt, type Wording } from "../../../core/ports/wording.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { editTodos, ticked } from "../todo/edit.ts";
import { readTodos } from "../todo/parse.ts";
import { writeWhole } from "../workspace/index.ts";
import { type Notes, today } from "./notes.ts";

const wording: Wording<Record<"outdated" | "secret", string>> = {
  en: {
    outdated: "It has changed since you opened it, so nothing was saved.",
    secret: "It seems to hold a secret, so nothing was saved. Take that out, and save again.",
  },
  zh: {
    outdated: "它在你打开后又有改动，所以没有保存。",
    secret: "其中似乎含有密钥，所以没有保存。请删去后再保存。",
  },
};
const language = z.enum(["en", "zh"]).default("en");

export function versionOf(text: string): string {
  return sha256(text, 16);
}

/** `editable` gives a file's text, if the console may edit it. */
export function addEditing(
  base: Base,
  { committer, corrections }: Notes,
  editable: (path: string) => string | undefined,
): void {
  const { actions, secrets } = base;
  const { workspace } = base.home;
  actions.add({
    name: "memory.write",
    who: ["owner"],
    console: true,
    input: z.object({ path: z.string(), text: z.string(), version: z.string(), language }),
    async run({ path, text, version, language }) {
      if (secrets.mask(text) !== text) throw new Error(wording[language].secret);
      await committer.change(() => {
        const before = editable(path);
        if (before === undefined || versionOf(before) !== version)
          throw new Error(wording[language].outdated);
        // A browser's field ends every line with a line feed.
        const ending = /\r\n?|\n/.exec(before)?.[0] ?? "\n";
        writeWhole(join(workspace, path), text.replace(/\r\n?|\n/g, ending));
        corrections.follow([{ path, before }]);
        return { result: undefined, paths: [path], subject: `Edit ${basename(path)}` };
      });
    },
  });
  actions.add({
    name: "memory.tick",
    who: ["owner"],
    console: true,
    input: z.object({ id: z.string(), done: z.boolean(), language }),
    async run({ id, done, language }) {
      await committer.change(() => {
        const todo = readTodos(workspace, today(base)).find((it) => it.id === id);
        if (!todo) throw new Error(wording[language].outdated);
        editTodos(workspace, [todo], (line) => ticked(line, done));
        const subject = `${done ? "Complete" : "Reopen"}: ${excerpt(secrets.mask(todo.title))}`;
        return { result: undefined, paths: [todo.path], subject };
      });
    },
  });
}
