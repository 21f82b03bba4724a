import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { type Bubble, CONSOLE } from "../../../core/ports/console.ts";
import { newKey, tap } from "./calls.ts";
import { Composer } from "./composer.tsx";
import type { Connection } from "./connection.ts";
import { Enclosure } from "./enclosure.tsx";
import { Markdown } from "./markdown.tsx";
import { Time } from "./parts.tsx";
import type { Listed } from "./runs.tsx";
import { useAnswer, useScene } from "./scene.ts";

const STARTERS = ["/help", "/status", "/today"];

function Message({ id, at, mine, live, text, footer, buttons = [], files }: Bubble): VNode {
  const { language, toast, report } = useScene();
  function press(data: string): void {
    tap({ key: newKey(), messageId: id, data, language }).then(
      (it) => toast(it.toast ?? ""),
      report,
    );
  }
  return (
    <article class={mine ? "message mine" : "message"} aria-busy={live}>
      <div class="bubble">
        {files.map((file) => (
          <Enclosure key={file.reference} {...file} />
        ))}
        {text && (mine ? <p class="verbatim">{text}</p> : <Markdown text={text} />)}
        {buttons.length > 0 && (
          <div class="actions">
            {buttons.flat().map(({ label, data }) => (
              <button type="button" key={data} onClick={() => press(data)}>
                {label}
              </button>
            ))}
          </div>
        )}
      </div>
      <footer>
        <Time at={at} /> {footer}
      </footer>
    </article>
  );
}

function Welcome(): VNode {
  const { words, order } = useScene();
  return (
    <div class="welcome">
      <img src="icon.svg" alt="" />
      <h2>{words.welcome}</h2>
      <p>{words.welcomeHint}</p>
      <div class="actions">
        {STARTERS.map((command) => (
          <button type="button" key={command} onClick={() => order(command)}>
            {command}
          </button>
        ))}
      </div>
    </div>
  );
}

/** Fills the time before a turn has anything to show. */
function Working(): VNode | null {
  const { words } = useScene();
  const runs = useAnswer<Listed[]>("runs.list", { limit: 20 }).data ?? [];
  const isWorking = runs.some(({ lane, state }) => state === "running" && lane.startsWith(CONSOLE));
  return isWorking ? <p class="working">{words.working}</p> : null;
}

export function Chat(props: {
  connection: Connection;
  hidden: boolean;
  showEarlier(): void;
}): VNode {
  const { words } = useScene();
  const { bubbles, hasEarlier, state, commands } = props.connection;
  const isQuiet = state === "connected" && !props.hidden && !bubbles.some(({ live }) => live);
  const scroller = useRef<HTMLDivElement>(null);
  return (
    <div class="chat" hidden={props.hidden}>
      <div class="scroller" ref={scroller}>
        <div class="messages" role="log" aria-label={words.views.chat}>
          {hasEarlier && (
            <button type="button" class="more" onClick={props.showEarlier}>
              {words.earlier}
            </button>
          )}
          {bubbles.length === 0 && state === "connected" && <Welcome />}
          {bubbles.map((bubble) => (
            <Message key={bubble.id} {...bubble} />
          ))}
          {isQuiet && <Working />}
        </div>
      </div>
      <Composer
        commands={commands}
        hidden={props.hidden}
        onSend={() => scroller.current?.scrollTo({ top: 0 })}
      />
    </div>
  );
}
