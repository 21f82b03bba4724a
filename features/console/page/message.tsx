import type { VNode } from "preact";
import type { Bubble } from "../../../core/ports/console.ts";
import { newKey, tap } from "./calls.ts";
import { Act } from "./controls.tsx";
import { Patch } from "./diff.tsx";
import { Enclosure } from "./enclosure.tsx";
import { Markdown } from "./markdown.tsx";
import { Time } from "./parts.tsx";
import { useScene } from "./scene.ts";

/** Only an open approval has a button that stands out. */
export function isApproval({ buttons = [] }: Bubble): boolean {
  return buttons.flat().some(({ style }) => style);
}

export function Message(bubble: Bubble): VNode {
  const { id, at, mine, live, text, footer, files } = bubble;
  const { language, toast } = useScene();
  // A turn's Stop is in the bar below the chat, where it holds still.
  const buttons = live ? [] : (bubble.buttons?.flat() ?? []);
  const patch = files.find(({ name }) => name?.endsWith(".diff"))?.text;

  async function press(data: string): Promise<void> {
    toast((await tap({ key: newKey(), messageId: id, data, language })).toast ?? "");
  }
  const actions = (done?: () => void): VNode | false =>
    buttons.length > 0 && (
      <div class="actions">
        {buttons.map(({ label, data, style }) => (
          <Act key={data} class={style} does={() => press(data).then(done)}>
            {label}
          </Act>
        ))}
      </div>
    );
  return (
    <article class={mine ? "message mine" : "message"} aria-busy={live}>
      <div class={isApproval(bubble) ? "bubble approval" : "bubble"}>
        {files.map((file) => (
          <Enclosure key={file.reference} {...file} />
        ))}
        {text && (mine ? <p class="verbatim">{text}</p> : <Markdown text={text} />)}
        {patch && <Patch patch={patch} actions={actions} />}
        {actions()}
      </div>
      <footer>
        <Time at={at} /> {footer}
      </footer>
    </article>
  );
}
