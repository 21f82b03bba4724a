// The commands that begin with what has been typed. The focus stays in the field.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { CommandHint } from "../web/site.ts";
import { useScene } from "./scene.ts";

export interface Hinting {
  fitting: CommandHint[];
  chosen: number;
  pick(hint: CommandHint): void;
  /** Says whether the key was for the hints. */
  takeKey(event: KeyboardEvent): boolean;
}

export function useHints(
  commands: CommandHint[],
  typed: string,
  onPick: (text: string) => void,
): Hinting {
  const [choice, choose] = useState({ typed, index: 0, isClosed: false });
  const { index, isClosed } = choice.typed === typed ? choice : { index: 0, isClosed: false };
  // A Chinese keyboard gives a full-width slash.
  const start = typed.normalize("NFKC").toLowerCase();
  const isWhole = ({ name }: CommandHint): boolean => `/${name}` === start;
  const fitting = commands
    .filter(({ name }) => start && !isClosed && `/${name}`.startsWith(start))
    .sort((one, other) => Number(isWhole(other)) - Number(isWhole(one)));
  const pick = ({ name }: CommandHint): void => onPick(`/${name} `);

  function takeKey({ key, shiftKey }: KeyboardEvent): boolean {
    const hint = fitting[index];
    if (!hint || shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: fitting.length - 1 }[key];
    if (step !== undefined) choose({ typed, isClosed, index: (index + step) % fitting.length });
    else if (key === "Escape") choose({ typed, index, isClosed: true });
    else if (key === "Tab" || (key === "Enter" && !isWhole(hint))) pick(hint);
    else return false;
    return true;
  }

  return { fitting, chosen: index, pick, takeKey };
}

export function Hints({ fitting, chosen, pick }: Hinting): VNode | null {
  const { words, language } = useScene();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.children[chosen]?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  if (fitting.length === 0) return null;
  return (
    <div class="hints" ref={list} role="listbox" aria-label={words.commands}>
      {fitting.map((hint, index) => (
        <button
          key={hint.name}
          id={`hint-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === chosen}
          onClick={() => pick(hint)}
        >
          /{hint.name} <small>{hint.usage}</small>
          <small class="title">{hint.about[language]}</small>
        </button>
      ))}
    </div>
  );
}
