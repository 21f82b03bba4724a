import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Bubble, CONSOLE } from "../../../core/ports/console.ts";
import type { RunSummary } from "../why/index.ts";
import { Composer } from "./composer.tsx";
import type { Connection } from "./connection.ts";
import { Act } from "./controls.tsx";
import { isApproval, Message } from "./message.tsx";
import { useAnswer, useScene } from "./scene.ts";
import { showNewest } from "./steady.ts";

const STARTERS = ["/help", "/status", "/today"];
/** Further up than this many pixels, a new message may arrive out of sight. */
const NEAR = 40;

function Welcome(): VNode {
  const { words, order } = useScene();
  return (
    <div class="welcome">
      <img src="icon.svg" alt="" />
      <h2>{words.welcome}</h2>
      <p>{words.welcomeHint}</p>
      <div class="actions">
        {STARTERS.map((command) => (
          <Act key={command} does={() => order(command)}>
            {command}
          </Act>
        ))}
      </div>
    </div>
  );
}

/** The turn under way and its Stop, wherever the chat is scrolled to. */
function Progress(): VNode | null {
  const { words, order } = useScene();
  const runs = useAnswer<RunSummary[]>("runs.list", { show: "active", limit: 200 }).data ?? [];
  const own = runs.filter(
    ({ channel, conversation, aside }) => channel === CONSOLE && conversation && !aside,
  );
  const run = own.findLast(({ state }) => state === "running" || state === "waiting");
  if (!run) return null;
  return (
    <div class="progress">
      <span class="working">{run.state === "waiting" ? words.waitingForYou : words.working}</span>
      <small class="title">{run.title}</small>
      <Act key={run.id} does={() => order(`/stop ${run.id}`)}>
        {words.stop}
      </Act>
    </div>
  );
}

function Unseen({ bubbles, show }: { bubbles: Bubble[]; show(): void }): VNode {
  const { words } = useScene();
  return (
    <div class="unseen" role="status">
      {bubbles.length > 0 && (
        <button type="button" class="primary" onClick={show}>
          {bubbles.some(isApproval) ? words.approvalBelow : words.newBelow(bubbles.length)}
        </button>
      )}
    </div>
  );
}

export function Chat(props: {
  connection: Connection;
  hidden: boolean;
  showEarlier(): void;
}): VNode {
  const { words } = useScene();
  const { bubbles, hasEarlier, state, commands } = props.connection;
  const scroller = useRef<HTMLDivElement>(null);
  /** The time of the last message when the reader scrolled away from it. */
  const [leftAt, setLeftAt] = useState<number>();
  const said = bubbles.filter(({ live }) => !live);

  function onScroll(): void {
    const isAway = (scroller.current?.scrollTop ?? 0) < -NEAR;
    setLeftAt(isAway ? (leftAt ?? said.at(-1)?.at ?? 0) : undefined);
  }

  return (
    <div class="chat" inert={props.hidden}>
      <div class="scroller" ref={scroller} onScroll={onScroll}>
        <div class="messages" role="log" aria-label={words.views.chat}>
          {hasEarlier && (
            <button type="button" class="more" onClick={props.showEarlier}>
              {words.earlier}
            </button>
          )}
          {bubbles.length === 0 && state === "connected" && <Welcome />}
          {[...said, ...bubbles.filter(({ live }) => live)].map((bubble) => (
            <Message key={bubble.id} {...bubble} />
          ))}
        </div>
      </div>
      <Unseen
        bubbles={said.filter(({ at, mine }) => !mine && leftAt !== undefined && at > leftAt)}
        show={showNewest}
      />
      {state === "connected" && <Progress />}
      <Composer commands={commands} hidden={props.hidden} onSend={showNewest} />
    </div>
  );
}
