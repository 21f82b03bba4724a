// The commands that begin with what has been typed.
import type { VNode } from "preact";
import type { CommandHint } from "../web/site.ts";
import { useScene } from "./scene.ts";

export function Hints(props: {
  commands: CommandHint[];
  typed: string;
  onPick(text: string): void;
}): VNode | null {
  const { commands, typed, onPick } = props;
  const { words, language } = useScene();
  const fitting = commands.filter(({ name }) => typed && `/${name}`.startsWith(typed));
  if (fitting.length === 0) return null;
  return (
    <ul class="hints" aria-label={words.commands}>
      {fitting.map(({ name, usage, about }) => (
        <li key={name}>
          <button type="button" onClick={() => onPick(`/${name} `)}>
            /{name} <small>{usage}</small>
            <small class="title">{about[language]}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}
