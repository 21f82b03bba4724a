// The rules in force. A bad edit changes nothing, also across a restart: the last good text is kept.
import { existsSync, type FSWatcher, readFileSync, realpathSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Language } from "../../../core/kernel/index.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";
import { decodeText } from "../../../core/system/text.ts";
import { type List, putItem, removeItem } from "./edit.ts";
import {
  describeProblems,
  type Parsed,
  type Problem,
  parseRules,
  problemAt,
  type RulesFile,
  versionOf,
} from "./parse.ts";
import { jsonSchemaOf, type RuleSpec } from "./schema.ts";

export interface StoreOptions {
  file: string;
  /** Where the last good text is kept. Rules that were set aside are kept beside it. */
  goodCopy: string;
  triggers: readonly TriggerPlugin[];
  /** Replaces a file whole, or not at all. */
  write(file: string, text: string): void;
  /** The owner's. */
  language?(): Language;
  log: Log;
}

/** An editor may empty or remove the file before it writes. */
const SETTLE = 250;

export class RuleStore {
  readonly #options: StoreOptions;
  #current: RulesFile | undefined;
  #problems: Problem[] = [];
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;
  #onChange = (): void => {};

  constructor(options: StoreOptions) {
    this.#options = options;
  }

  /** Read on first use, by when plugins have added their triggers. */
  get current(): RulesFile {
    return this.#current ?? this.#load();
  }

  /** Why the file as it is now is not in force. */
  get problem(): string | undefined {
    return this.problemIn("en") || undefined;
  }

  problemIn(language: Language): string {
    return describeProblems(this.#problems, "rules.json", language);
  }

  /** The file is broken, and no earlier rules stand in, as when their trigger's plugin is gone. */
  get isVoid(): boolean {
    return this.current.rules.length === 0 && this.#problems.length > 0;
  }

  /** Adds the rule, or replaces the one of its name. Throws, naming the fault, and changes nothing. */
  put(rule: RuleSpec): void {
    this.#edit((text, { rules }) => putItem(text, "rules", indexOf(rules, rule.name), rule));
  }

  /** Throws as `put` would. */
  check(rule: RuleSpec): void {
    this.#refuseFaults(JSON.stringify({ rules: [rule] }));
  }

  /** Keeps a copy of the rule as it is, ahead of a change. Says whether the file has that rule. */
  setAside(name: string): boolean {
    const rule = this.current.rules.find((it) => it.name === name);
    if (rule) this.#options.write(this.#asideOf(name), JSON.stringify(rule));
    return rule !== undefined;
  }

  /** The rule as it was last set aside. */
  former(name: string): RuleSpec | undefined {
    const file = this.#asideOf(name);
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  }

  remove(name: string): void {
    this.#drop("rules", ({ rules }) => indexOf(rules, name));
  }

  addOrder(order: string): void {
    this.#edit((text, { orders }) => putItem(text, "orders", orders.indexOf(order), order));
  }

  removeOrder(order: string): void {
    this.#drop("orders", ({ orders }) => orders.indexOf(order));
  }

  /** Calls `onChange` now, and after each edit, good or bad. */
  follow(onChange: () => void): void {
    const { file, log } = this.#options;
    this.#onChange = onChange;
    const failed = (error: unknown): void =>
      log.error("rules.json is not being watched", { reason: reasonOf(error) });
    for (const path of new Set([file, existsSync(file) ? realpathSync(file) : file])) {
      const heard = (_: string, name: string | null): void => {
        if (name && name !== basename(path)) return;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#reloadOrLog(), SETTLE).unref();
      };
      try {
        this.#watchers.push(watch(dirname(path), { persistent: false }, heard).on("error", failed));
      } catch (error) {
        failed(error);
      }
    }
    this.reload();
  }

  reload(): void {
    this.#load();
    this.#onChange();
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.splice(0)) watcher.close();
    this.#onChange = () => {};
  }

  #asideOf(name: string): string {
    return join(dirname(this.#options.goodCopy), "former", `${versionOf(name)}.json`);
  }

  #refuseFaults(text: string): void {
    const { problems } = parseRules(text, this.#options.triggers);
    if (problems.length > 0)
      throw new Error(problems.map(({ message }) => `${message.en}.`).join("\n"));
  }

  #reloadOrLog(): void {
    try {
      this.reload();
    } catch (error) {
      this.#options.log.error("The rules could not be reloaded", { reason: reasonOf(error) });
    }
  }

  #read(file: string): Parsed & { text: string } {
    try {
      const bytes = readFileSync(file);
      const read = {
        ...parseRules(bytes, this.#options.triggers),
        text: decodeText(bytes).replace(/^\uFEFF/, ""),
      };
      // A save that failed leaves an empty file, which must not end every rule unnoticed.
      const { goodCopy } = this.#options;
      if (bytes.length === 0 && file !== goodCopy && this.#read(goodCopy).rules.length > 0) {
        read.problems.push(problemAt(1, "the file is empty. To have no rules, write {}"));
      }
      return read;
    } catch (error) {
      const isAbsent = (error as NodeJS.ErrnoException).code === "ENOENT";
      const problems = isAbsent ? [] : [problemAt(1, `it cannot be read: ${reasonOf(error)}`)];
      return { ...parseRules(""), problems, text: "" };
    }
  }

  #load(): RulesFile {
    const { file, goodCopy, write, log } = this.#options;
    const { problems, text, ...read } = this.#read(file);
    this.#problems = problems;
    this.#current = this.problem ? (this.#current ?? this.#read(goodCopy)) : read;
    try {
      const kept = existsSync(goodCopy) ? readFileSync(goodCopy, "utf8") : "";
      if (!this.problem && kept !== text) write(goodCopy, text);
    } catch (error) {
      log.warn("The good copy of rules.json was not saved", { reason: reasonOf(error) });
    }
    return this.#current;
  }

  #drop(list: List, find: (file: RulesFile) => number): void {
    this.#edit((text, file) => removeItem(text, list, find(file)));
  }

  #edit(change: (text: string, file: RulesFile) => string): void {
    const { file, triggers, write } = this.#options;
    const before = this.#read(file);
    if (before.problems.length > 0) {
      const language = this.#options.language?.() ?? "en";
      const faults = describeProblems(before.problems, "rules.json", language);
      throw new Error(
        `${language === "zh" ? `请先修正 ${file}。` : `${file} must be mended first.`}\n${faults}`,
      );
    }
    const text = change(before.text, before);
    this.#refuseFaults(text);
    write(
      join(dirname(file), "rules.schema.json"),
      JSON.stringify(jsonSchemaOf(triggers), null, 2),
    );
    write(file, text);
    this.reload();
  }
}

function indexOf(rules: RuleSpec[], name: string): number {
  return rules.findIndex((rule) => rule.name === name);
}
