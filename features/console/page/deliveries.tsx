import type { VNode } from "preact";
import type { DeliverySummary } from "../../projects/index.ts";
import { Badge, Card, Loaded, RunLink, Time, type Tone } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

function toneOf({ state, endedAt }: DeliverySummary): Tone {
  if (!endedAt) return ["consent", "approval", "unsure"].includes(state) ? "warn" : "busy";
  if (["stopped", "rejected"].includes(state)) return "plain";
  return ["merged", "released"].includes(state) ? "good" : "bad";
}

function Delivery(delivery: DeliverySummary): VNode {
  const { id, repository, branch, commit, state, createdAt, run } = delivery;
  const { words } = useScene();
  return (
    <li class="row">
      <div>
        <span class="title">{branch}</span>
        <small>
          <span>#{id}</span>
          <span>{repository.split("/").at(-1)}</span>
          <code>{commit.slice(0, 7)}</code>
          <Time at={createdAt} />
          {run && <RunLink id={run} />}
        </small>
      </div>
      <Badge tone={toneOf(delivery)}>{words.deliveryStates[state]}</Badge>
    </li>
  );
}

export function Deliveries(): VNode {
  const { words } = useScene();
  return (
    <Loaded answer={useAnswer<DeliverySummary[]>("deliveries.list")}>
      {(deliveries) =>
        deliveries.length > 0 && (
          <Card title={words.deliveries}>
            <ul class="rows">
              {deliveries.map((it) => (
                <Delivery key={it.id} {...it} />
              ))}
            </ul>
          </Card>
        )
      }
    </Loaded>
  );
}
