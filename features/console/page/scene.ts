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
  /** Has the views ask again. A change to a file is not in the ledger, so nothing announces it. */
  refresh(): void;
  /** What the toast says. */
  notice: string | undefined;
  toast(text: string): void;
  /** Shows a failure. */
  report(error: unknown): void;
  /** Sends a command as if it had been typed. It opens the chat, unless the view shows its effect. */
  order(command: string, then?: "stay"): Promise<void>;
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

/** Asks again whenever the gateway has changed, unless `once`. The last answer stays meanwhile. */
export function useAnswer<T>(name: string, input: object = {}, often?: "once"): Answer<T> {
  const { version: latest, language } = useScene();
  const [answer, setAnswer] = useState<Answer<T>>({});
  const version = often && answer.data ? 0 : latest;
  const [line] = useState({ asked: 0, shown: 0 });
  const question = JSON.stringify({ ...input, language });
  useEffect(() => {
    if (version === 0) return;
    const turn = ++line.asked;
    // A slow answer is still shown, unless a later one has overtaken it.
    function show(next: Answer<T>): void {
      if (turn < line.shown) return;
      line.shown = turn;
      setAnswer((before) => ({ data: before.data, ...next }));
    }
    ask<T>(name, JSON.parse(question)).then(
      (data) => show({ data }),
      (error) => show({ error }),
    );
  }, [name, question, version, line]);
  return answer;
}
