import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Markdown } from "./markdown.tsx";
import { useScene } from "./scene.ts";
import { finishLeaving, isLeaving, signIn } from "./session.ts";

const RETRY_MS = 1500;

/** What has become of the address that was signed out. */
function Leaving(): VNode | null {
  const { words } = useScene();
  const [state, setState] = useState<"stillValid" | "voided">();
  useEffect(() => {
    async function attempt(): Promise<void> {
      await finishLeaving();
      setState(isLeaving() ? "stillValid" : "voided");
      if (isLeaving()) setTimeout(attempt, RETRY_MS);
    }
    if (isLeaving()) void attempt();
  }, []);
  return (
    <div role="status" class={state === "stillValid" ? "problem" : undefined}>
      {state && <Markdown text={words[state]} />}
    </div>
  );
}

export function SignIn({ children }: { children: ComponentChildren }): VNode {
  const { words, toast } = useScene();
  const [address, setAddress] = useState("");
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const refusal = await signIn(address);
    if (refusal) toast(words[refusal]);
    else location.reload();
  }
  return (
    <main class="welcome">
      <img src="icon.svg" alt="" />
      <h1>Spotter</h1>
      <Leaving />
      <Markdown text={words.signInHint} />
      <form class="entry" onSubmit={submit}>
        <input
          type="password"
          autocomplete="off"
          aria-label={words.address}
          placeholder={words.address}
          onInput={({ currentTarget }) => setAddress(currentTarget.value)}
        />
        <button type="submit" class="primary">
          {words.signIn}
        </button>
      </form>
      {children}
    </main>
  );
}
