// How setup talks: with prompts in a terminal, or without, where each question takes its default.
import { emitKeypressEvents, type Key } from "node:readline";
import * as clack from "@clack/prompts";
import type { Check } from "../../core/ports/check.ts";
import { type Context, printable } from "../context.ts";
import type { Words } from "./wording.ts";

export interface Choice<T> {
  value: T;
  label: string;
}

export interface Dialog {
  readonly prompts: boolean;
  say(text: string, state?: Check["state"]): void;
  /** Without prompts, no. */
  confirm(message: string, initial?: boolean): Promise<boolean>;
  /** Without prompts, the last. */
  choose<T extends string>(message: string, choices: Choice<T>[]): Promise<T>;
  chooseMany(message: string, choices: Choice<string>[]): Promise<string[]>;
  /** `fault` says what is wrong with a value. */
  ask(
    message: string,
    fault: (text: string) => string | undefined,
    secret?: boolean,
  ): Promise<string>;
  /** Waits for the person to act elsewhere. Gives nothing if they skip it, or time runs out. */
  wait<T>(message: string, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined>;
}

async function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
}

export function unattended({ print }: Context, waitSeconds: number): Dialog {
  const marks = { ok: "✓ ", warning: "! ", failed: "✗ " };
  return {
    prompts: false,
    say: (text, state) => print(`${state ? marks[state] : ""}${text}`),
    confirm: async () => false,
    choose: async (_message, choices) => (choices.at(-1) as (typeof choices)[number]).value,
    chooseMany: async () => [],
    ask: async () => "",
    async wait(message, work) {
      print(message);
      const signal = AbortSignal.timeout(waitSeconds * 1000);
      return waitSeconds > 0 ? unlessAborted(signal, work(signal)) : undefined;
    },
  };
}

export function prompting(words: Words): Dialog {
  function leave(): never {
    clack.cancel(words.cancelled);
    process.exit(130);
  }
  const answered = <T>(value: T): Exclude<T, symbol> =>
    clack.isCancel(value) ? leave() : (value as Exclude<T, symbol>);
  const { success: ok, warn: warning, error: failed, message: plain } = clack.log;
  clack.intro(words.title);
  return {
    prompts: true,
    say: (text, state) => (state ? { ok, warning, failed }[state] : plain)(printable(text)),
    confirm: async (message, initialValue = true) =>
      answered(
        await clack.confirm({ message, initialValue, active: words.yes, inactive: words.no }),
      ),
    choose: async <T extends string>(message: string, options: Choice<T>[]) =>
      answered(await clack.select<string>({ message, options })) as T,
    chooseMany: async (message, options) =>
      answered(await clack.multiselect({ message, options, required: false })),
    async ask(message, fault, secret) {
      const validate = (text = ""): string | undefined => fault(text.trim());
      const text = await (secret
        ? clack.password({ message, validate, clearOnError: true })
        : clack.text({ message, validate }));
      return (answered(text) ?? "").trim();
    },
    async wait(message, work) {
      const { stdin } = process;
      const skip = new AbortController();
      const onKey = (_text: string, { name, ctrl }: Key): void => {
        if (ctrl && name === "c") leave();
        if (name === "escape") skip.abort();
      };
      clack.log.info(`${message} ${words.skipHint}`);
      emitKeypressEvents(stdin);
      stdin.setRawMode(true).on("keypress", onKey).resume();
      try {
        return await unlessAborted(skip.signal, work(skip.signal));
      } finally {
        stdin.setRawMode(false).off("keypress", onKey).pause();
      }
    },
  };
}

export function report(dialog: Dialog, { name, state, detail, fix }: Check): void {
  const finding = detail.includes(name) ? detail : `${name}: ${detail}`;
  dialog.say(`${finding}${fix && state !== "ok" ? `\n→ ${fix}` : ""}`, state);
}
