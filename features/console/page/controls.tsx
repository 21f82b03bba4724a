// The controls that the views share. Whatever changes something in Spotter is an `Act`.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./parts.tsx";
import { useScene } from "./scene.ts";
import { isSteady, SETTLE_MS, watchControl } from "./steady.ts";

/** One tap does its work once: it takes none while it is unsteady, or while that work goes on. */
export function Act(props: {
  does(): unknown;
  class?: string;
  /** For one that shows no words. */
  label?: string;
  /** Makes it a checkbox. */
  checked?: boolean;
  children: ComponentChildren;
}): VNode {
  const { does, label, checked } = props;
  const { report, refresh } = useScene();
  const [isSending, setSending] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => (button.current ? watchControl(button.current) : undefined), []);

  async function press(): Promise<void> {
    if (!button.current || !isSteady(button.current)) return;
    setSending(true);
    const rest = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    try {
      await does();
    } catch (error) {
      report(error);
    }
    refresh();
    await rest;
    setSending(false);
  }

  return (
    <button
      ref={button}
      type="button"
      class={props.class}
      aria-label={label}
      disabled={isSending}
      onClick={press}
      {...(checked !== undefined && { role: "checkbox", "aria-checked": checked })}
    >
      {props.children}
    </button>
  );
}

export function Toast(): VNode {
  return (
    <div class="toast" role="alert">
      {useScene().notice}
    </div>
  );
}

/** Lies over the page until it is closed, also by Escape or a phone's Back. */
export function Dialog(props: {
  title: string;
  fills?: boolean;
  onClose(): void;
  children: ComponentChildren;
}): VNode {
  const { title, fills, onClose } = props;
  const { words } = useScene();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={fills ? "fills" : undefined} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon="close" label={words.close} onClick={() => dialog.current?.close()} />
      </header>
      {props.children}
      {/* The page's own lies below it. */}
      <Toast />
    </dialog>
  );
}

export function Search(props: { label: string; onInput(query: string): void }): VNode {
  return (
    <input
      type="search"
      aria-label={props.label}
      placeholder={props.label}
      onInput={({ currentTarget }) => props.onInput(currentTarget.value.trim())}
    />
  );
}
