// What needs the owner, cost and score over time, and health.
import type { VNode } from "preact";
import type { Health } from "../../../core/ports/channel.ts";
import type { InboxItem } from "../../chat/index.ts";
import type { UsageReport } from "../../runs/index.ts";
import type { Day } from "../../skills/index.ts";
import { Chart } from "./chart.tsx";
import { Markdown } from "./markdown.tsx";
import { Badge, Card, dollars, Empty, Loaded, Time } from "./parts.tsx";
import { type Answer, useAnswer, useScene } from "./scene.ts";

export interface Inbox {
  items: InboxItem[];
}

const DAYS = 30;

function Need({ kind, text, at, command }: InboxItem): VNode {
  const { words, order } = useScene();
  return (
    <li class="row">
      <div>
        <Markdown text={text} />
        <small>
          <Badge tone={["failed", "task", "undelivered"].includes(kind) ? "bad" : "warn"}>
            {words.needs[kind]}
          </Badge>
          {at && <Time at={at} />}
        </small>
      </div>
      <button type="button" onClick={() => order(command)}>
        {words.deal[kind]}
      </button>
    </li>
  );
}

function Cost({ days }: UsageReport): VNode {
  const { words } = useScene();
  const points = days.map(({ day, dollars: amount, estimated, guessed }) => ({
    day,
    value: amount - (guessed ?? 0),
    label: dollars(amount, estimated, guessed),
  }));
  const top = Math.max(...points.map(({ value }) => value));
  const sum = (field: "dollars" | "runs" | "guessed"): number =>
    days.reduce((total, day) => total + (day[field] ?? 0), 0);
  const isEstimated = days.some(({ estimated }) => estimated);
  const guessed = days.some((day) => day.guessed !== undefined) ? sum("guessed") : undefined;
  return (
    <>
      <Chart name={words.cost} shape="bars" points={points} top={top} topLabel={dollars(top)} />
      <small>
        {words.spent(dollars(sum("dollars"), isEstimated, guessed), sum("runs"), days.length)}{" "}
        {isEstimated && words.estimated}
      </small>
    </>
  );
}

function Score({ days }: { days: Day[] }): VNode {
  const { words } = useScene();
  if (days.length === 0) return <Empty>{words.noScore}</Empty>;
  const points = days
    .slice(-DAYS)
    .map(({ day, score }) => ({ day, value: score, label: `${score}/10` }));
  return <Chart name={words.score} shape="line" points={points} top={10} topLabel="10" />;
}

export function Overview({ inbox }: { inbox: Answer<Inbox> }): VNode {
  const { words } = useScene();
  const usage = useAnswer<UsageReport>("usage");
  const scores = useAnswer<Day[]>("check.history");
  const status = useAnswer<{ text: string; channels: Record<string, Health> }>("status");
  return (
    <div class="cards">
      <Card title={words.needsYou} wide>
        <Loaded answer={inbox}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty>{words.noNeeds}</Empty>
            ) : (
              <ul class="rows">
                {items.map((item) => (
                  <Need key={item.command + item.text} {...item} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      <Card title={words.cost}>
        <Loaded answer={usage}>{(report) => <Cost {...report} />}</Loaded>
      </Card>
      <Card title={words.score}>
        <Loaded answer={scores}>{(days) => <Score days={days} />}</Loaded>
      </Card>
      <Card title={words.health} wide>
        <Loaded answer={status}>
          {({ text, channels }) => (
            <>
              <p class="badges">
                {Object.entries(channels).map(([name, { state }]) => (
                  <Badge
                    key={name}
                    tone={state === "connected" ? "good" : state === "refused" ? "bad" : "warn"}
                  >
                    {name}
                  </Badge>
                ))}
              </p>
              <Markdown text={text} />
            </>
          )}
        </Loaded>
      </Card>
    </div>
  );
}
