// What every view is handed, and how it asks the gateway for more.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Language } from "../../../core/kernel/index.ts";
import { ask, Unreachable } from "./calls.ts";
import type { Words } from "./wording.ts";

export interface Scene {
  words: Words;
  language: Language;
  timezone: string | undefined;
  version: number;
  toast(text: string): void;
  /** Shows a failure. */
  report(error: unknown): void;
  /** Sends a command as if it had been typed, and opens the chat. */
  order(command: string): void;
}

export interface Answer<T> {
  data?: T;
  error?: unknown;
}

export const SceneContext = createContext<Scene>(undefined as never);
export const useScene = (): Scene => useContext(SceneContext);

export function explain(error: unknown, words: Words): string {
  if (error instanceof Unreachable) return words.unreachable;
  return error instanceof Error ? error.message : String(error);
}

/** Asks again whenever the gateway has changed, and keeps the last answer meanwhile. */
export function useAnswer<T>(name: string, input: object = {}): Answer<T> {
  const { version, language } = useScene();
  const [answer, setAnswer] = useState<Answer<T>>({});
  const [line] = useState({ asked: 0, shown: 0 });
  const question = JSON.stringify({ ...input, language });
  useEffect(() => {
    const turn = ++line.asked;
    // A slow answer is still shown, unless a later one has overtaken it.
    function show(next: Answer<T>): void {
      if (turn < line.shown) return;
      line.shown = turn;
      setAnswer((before) => ({ data: before.data, ...next }));
    }
    if (version === 0) return;
    ask<T>(name, JSON.parse(question)).then(
      (data) => show({ data }),
      (error) => show({ error }),
    );
  }, [name, question, version, line]);
  return answer;
}
