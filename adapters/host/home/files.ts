// Files that hold secrets: readable by their owner alone, and replaced whole or not at all.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import type { Reason } from "../../../core/ports/reason.ts";
import { SettingsError } from "../../../core/ports/settings.ts";
import { writeAtomically } from "../../../core/system/files.ts";
import { decodeText, isText } from "../../../core/system/text.ts";
import { formatEntry, parseEnv } from "./dotenv.ts";

export function readEnvFile(file: string): { values: Record<string, string>; problems: Reason[] } {
  try {
    const { entries, problems } = parseEnv(decodeText(readFileSync(file)));
    return {
      values: Object.fromEntries(entries.map(({ name, value }) => [name, value])),
      problems: problems.map(({ line, fix, fixZh }) => ({
        reason: `${file}, line ${line}: ${fix}`,
        reasonZh: `${file} 第 ${line} 行：${fixZh}`,
      })),
    };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const absent = code === "ENOENT" || code === "ENOTDIR";
    const problem = {
      reason: `${file} cannot be read (${code}). Make it a file that you can read.`,
      reasonZh: `无法读取 ${file}（${code}）。请确认它是你有权读取的文件。`,
    };
    return { values: {}, problems: absent ? [] : [problem] };
  }
}

export function writePrivately(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeAtomically(file, text, 0o600);
}

/** Sets values in the home's `.env`, and removes the `undefined` ones. Other lines stay. */
export function writeSettings(home: Home, values: Record<string, string | undefined>): void {
  const bytes = existsSync(home.envFile) ? readFileSync(home.envFile) : Buffer.alloc(0);
  if (!isText(bytes)) {
    throw new SettingsError({
      reason: `${home.envFile} is not saved as UTF-8. Save it so, and try again.`,
      reasonZh: `${home.envFile} 不是 UTF-8 编码。请另存为 UTF-8 后重试。`,
    });
  }
  let text = decodeText(bytes);
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  for (const [name, value] of Object.entries(values)) {
    const line = value === undefined ? undefined : formatEntry(name, value);
    if (value !== undefined && line === undefined) {
      throw new SettingsError({
        reason: `${name} holds characters that .env cannot. Choose another value.`,
        reasonZh: `${name} 含有 .env 存不了的字符。请换一个值。`,
      });
    }
    const { lines, entries } = parseEnv(text);
    const old = entries.filter((entry) => entry.name === name).reverse();
    old.forEach(({ first, last, comment }, index) => {
      lines.splice(first, last - first + 1, ...(line && index === 0 ? [line + comment] : []));
    });
    if (lines.at(-1) === "") lines.pop();
    if (line && old.length === 0) lines.push(line);
    text = lines.map((kept) => kept + ending).join("");
  }
  writePrivately(home.envFile, text);
}
