// What needs the owner. Each item says what it is about, without the chat around it.
import type { VNode } from "preact";
import type { InboxItem } from "../../chat/index.ts";
import { ask } from "./calls.ts";
import { Act } from "./controls.tsx";
import { Markdown } from "./markdown.tsx";
import { Badge, Card, Empty, Loaded, RunLink, Time } from "./parts.tsx";
import { type Answer, useScene } from "./scene.ts";

export interface Inbox {
  items: InboxItem[];
}

function Need({ item }: { item: InboxItem }): VNode {
  const { key, kind, text, whole, at, run, command } = item;
  const { words, order } = useScene();
  return (
    <li class="need">
      <small>
        <Badge tone={["failed", "task", "undelivered"].includes(kind) ? "bad" : "warn"}>
          {words.needs[kind]}
        </Badge>
        {at && <Time at={at} />}
      </small>
      <div class="approval long">
        <Markdown text={whole ?? text} />
      </div>
      <div class="actions">
        <Act does={() => order(command)}>{words.deal[kind]}</Act>
        <Act class="quiet" does={() => ask("inbox.dismiss", { key })}>
          {words.dismiss}
        </Act>
        {run && <RunLink id={run} />}
      </div>
    </li>
  );
}

export function Needs({ inbox }: { inbox: Answer<Inbox> }): VNode {
  const { words } = useScene();
  return (
    <Card title={words.needsYou} wide>
      <Loaded answer={inbox}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty>{words.noNeeds}</Empty>
          ) : (
            <ul class="rows">
              {items.map((item) => (
                <Need key={item.key} item={item} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
