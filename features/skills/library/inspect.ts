// What a skill must pass before it is live, whether an agent wrote it or it came from elsewhere.
// `failed` refuses it. `warning` means that only a person may accept it.
import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Language } from "../../../core/kernel/index.ts";
import type { Check } from "../../../core/ports/check.ts";
import { code, literal } from "../../../core/ports/wording.ts";
import { describeConcern, scanAdded } from "../../changes/index.ts";
import { readText } from "../../memory/index.ts";
import { CASES_FILE, readSkill, type SkillText } from "./format.ts";
import { wording } from "./wording.ts";

/** Tools leave these behind when a skill is merely used. They are no part of it. */
export const LITTER = /^(\.git|node_modules|__pycache__|\.venv|\.DS_Store)$/;
/** Front matter that only describes. Any other key may grant tools or run hooks. */
const HARMLESS = /^(name|description|license|compatibility|metadata|argument-hint|when_to_use)$/;
/** Claude Code runs these when it loads the skill. */
const INLINE_COMMAND = /!`[^`]+`|^[^\S\r\n\u2028\u2029]*```!.*?```/gms;

export interface SkillFile {
  path: string;
  /** Where it points, if it is a link. */
  link?: string;
}

/** Links are listed, not followed. */
export function filesOfSkill(folder: string, prefix = ""): SkillFile[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [whole, path] = [join(folder, entry.name), prefix + entry.name];
    if (LITTER.test(entry.name)) return [];
    if (entry.isSymbolicLink()) return [{ path, link: readlinkSync(whole) }];
    if (entry.isDirectory()) return filesOfSkill(whole, `${path}/`);
    return entry.isFile() ? [{ path }] : [];
  });
}

function powersOf(folder: string | undefined, skill: SkillText | undefined): Map<string, string> {
  const keys = Object.entries(skill?.frontMatter ?? {}).filter(([key]) => !HARMLESS.test(key));
  const text = folder ? readText(join(folder, "SKILL.md")) : undefined;
  return new Map([
    ...keys.map(([key, value]) => [key, JSON.stringify(value)] as const),
    ...(text?.match(INLINE_COMMAND) ?? []).map((command) => [command, ""] as const),
  ]);
}

/**
 * Only what differs from `earlier` is scanned. A skill that a person has chosen to install need only
 * load. `detail` is Markdown.
 */
export async function inspectSkill(
  folder: string,
  { earlier, isChosen, language }: { earlier?: string; isChosen?: boolean; language: Language },
): Promise<Check[]> {
  const words = wording[language].checks;
  const known = earlier ? filesOfSkill(earlier) : [];
  const isAsBefore = ({ path, link }: SkillFile): boolean => {
    const old = known.find((it) => it.path === path);
    if (!earlier || !old || link || old.link) return old !== undefined && old.link === link;
    const [one, other] = [join(earlier, path), join(folder, path)];
    const sameMode = statSync(one).mode === statSync(other).mode;
    return sameMode && readFileSync(one).equals(readFileSync(other));
  };
  const changed = filesOfSkill(folder).filter((file) => !isAsBefore(file));
  const links = changed.filter(({ link }) => link).map(({ path }) => code(path));
  if (links.length > 0) {
    return [{ name: words.format, state: "failed", detail: words.links(links.join(", ")) }];
  }
  const skill = await readSkill(folder, language);
  const before = earlier ? await readSkill(earlier, language) : undefined;
  const concerns = changed.flatMap(({ path }) => {
    const isText = /\.(md|txt)$/i.test(path) || isUtf8(readFileSync(join(folder, path)));
    const old = earlier && readText(join(earlier, path));
    const text = isText ? (readText(join(folder, path)) ?? "") : "";
    return scanAdded(old ?? "", text, `skills/${path}`).map((it) => ({ ...it, path }));
  });
  const had = powersOf(earlier, before);
  const powers = [
    ...[...powersOf(folder, skill)].filter(([key, it]) => had.get(key) !== it).map(([key]) => key),
    ...changed.map(({ path }) => path).filter((it) => !it.endsWith(".md") && it !== CASES_FILE),
  ];
  const verdict = (title: string, faults: string[], fine: string): Check => ({
    name: title,
    state: faults.length > 0 ? "failed" : "ok",
    detail: faults.slice(0, 5).join(" ") || fine,
  });
  const alarms = concerns
    .filter((it) => !it.isMention)
    .map((it) => `${describeConcern(it, language)}.`);
  const format = verdict(words.format, skill.problems.map(literal), words.valid);
  // A skill that was live with these faults can still be changed.
  const wasAsFaulty =
    known.some(({ path }) => path === "SKILL.md") &&
    skill.problems.every((it) => before?.problems.includes(it));
  if (format.state === "failed" && (wasAsFaulty || (isChosen && skill.loads)))
    format.state = "warning";
  const scanned = verdict(words.scan, alarms, words.clean);
  if (alarms.length === 0 && concerns.length > 0) {
    const places = concerns.slice(0, 5).map(({ path, line }) => code(`${path}:${line}`));
    Object.assign(scanned, { state: "warning", detail: words.mentions(places.join(", ")) });
  }
  const checks = [format, scanned];
  if (powers.length === 0) return checks;
  const detail = `${powers.slice(0, 6).map(code).join(", ")}${powers.length > 6 ? ", …" : ""}`;
  return [...checks, { name: words.powers, state: "warning", detail }];
}
