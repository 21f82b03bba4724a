// Chinese for words that are made where no reader's language is known: reasons that the ledger
// stores, and faults that a schema names. Words that are made for a reader belong in a `Wording`.
import type { Language } from "../kernel/index.ts";

/** Matching a phrase with several places takes more than linear time. */
const LONGEST = 1000;
const PLACE = /\{(\d)(\+?)\}/g;

export type Translate = (text: string, language: Language) => string;

/**
 * `phrases` go from English to Chinese, and the first that fits counts. `{0}` is any text, which
 * stays as it is, and `{0+}` is translated in turn. What no phrase fits stays English.
 */
export function translator(phrases: Record<string, string>): Translate {
  const forms = Object.entries(phrases).map(([english, chinese]) => {
    const quoted = english.replace(/\{\d\+?\}|[\\^$.*+?()[\]{}|]/g, (found) =>
      found.length > 1 ? "(.+?)" : `\\${found}`,
    );
    return { english, chinese, source: `^${quoted}$` };
  });
  const translate: Translate = (text, language) => {
    if (language === "en" || text.length > LONGEST) return text;
    for (const { english, chinese, source } of forms) {
      const values = new RegExp(source, "s").exec(text)?.slice(1);
      if (!values) continue;
      return chinese.replace(PLACE, (_, index: string) => {
        const value = values[Number(index)] ?? "";
        return english.includes(`{${index}+}`) ? translate(value, language) : value;
      });
    }
    return text;
  };
  return translate;
}
