// The small pieces that the views share.
import type { ComponentChildren, VNode } from "preact";
import { showInvisible } from "../../../core/system/invisible.ts";
import { type Answer, explain, useScene } from "./scene.ts";

const ICONS = {
  chat: "M4 6a2 2 0 0 1 2-2h12a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-6 4z",
  overview: "M3 12h4l3-8 4 16 3-8h4",
  runs: "M7 4.5v15l12-7.5z",
  rules: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  tasks: "M4 4h6v16H4zM14 4h6v9h-6z",
  memory: "M5 19V6a3 3 0 0 1 3-3h11v14H7a2 2 0 0 0 0 4h12M9 8h6",
  attach: "M12 5v14M5 12h14",
  record: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  send: "M12 19V5M6 11l6-6 6 6",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  back: "M15 5l-7 7 7 7",
  diff: "M12 4v10M7 9h10M7 19h10",
  box: "M5 5h14v14H5z",
  ticked: "M5 5h14v14H5zM8.5 12l2.5 2.5 4.5-5",
  file: "M12 4v11M7 11l5 5 5-5M5 20h14",
};
export type IconName = keyof typeof ICONS;
export type Tone = "good" | "busy" | "warn" | "bad" | "plain";

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: IconName; label: string; onClick(): void }): VNode {
  const { icon, label, onClick } = props;
  return (
    <button type="button" class="round" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Card(props: { title: string; wide?: boolean; children: ComponentChildren }): VNode {
  return (
    <section class={props.wide ? "card wide" : "card"} aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}

export function Back({ to, children }: { to: string; children: string }): VNode {
  return (
    <a class="back" href={to}>
      <Icon name="back" />
      {children}
    </a>
  );
}

export function RunLink({ id }: { id: number }): VNode {
  return (
    <a class="link" href={`#/runs/${id}`}>
      {useScene().words.run(id)}
    </a>
  );
}

export function Empty({ children }: { children: string }): VNode {
  return <p class="empty">{children}</p>;
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** Making a format is slow, and a chat shows hundreds of times. */
function format(at: number, locale: string, options: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify([locale, options]);
  const found = formats.get(key) ?? new Intl.DateTimeFormat(locale, options);
  formats.set(key, found);
  return found.format(at);
}

export function Time({ at, zone }: { at: number; zone?: string }): VNode {
  const { language, timezone } = useScene();
  const timeZone = zone ?? timezone;
  const [then, today] = [format(at, "sv", { timeZone }), format(Date.now(), "sv", { timeZone })];
  const year = then.slice(0, 4) === today.slice(0, 4) ? undefined : "numeric";
  const day = then === today ? {} : ({ year, month: "short", day: "numeric" } as const);
  const clock = { timeZone, hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  return (
    <time dateTime={new Date(at).toISOString()}>{format(at, language, { ...day, ...clock })}</time>
  );
}

/** Shows an answer once it has come, and why if it has not. */
export function Loaded<T>(props: {
  answer: Answer<T>;
  children(data: T): ComponentChildren;
}): VNode {
  const { words } = useScene();
  const { data, error } = props.answer;
  return (
    <>
      {error !== undefined && <p class="problem">{explain(error, words)}</p>}
      {data === undefined
        ? !error && <p class="empty loading">{words.loading}</p>
        : props.children(data)}
    </>
  );
}

const CHANGES: Record<string, string> = { "+": "added", "-": "removed", "@": "gap" };

export function DiffLine({ line }: { line: string }): VNode {
  return <span class={`line ${CHANGES[line.charAt(0)] ?? ""}`}>{showInvisible(line) || " "}</span>;
}

/** `guessed` is the part of the amount whose price is unknown. */
export function dollars(amount: number, estimated?: boolean, guessed?: number): string {
  if (guessed !== undefined) {
    return amount - guessed < 0.0005 ? "$?" : `${dollars(amount - guessed, estimated)} + $?`;
  }
  return `${estimated ? "~" : ""}$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`;
}
