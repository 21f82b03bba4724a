// What needs the owner, cost and score over time, and health.
import type { VNode } from "preact";
import type { Health } from "../../../core/ports/channel.ts";
import type { UsageReport } from "../../runs/index.ts";
import type { Day } from "../../skills/index.ts";
import { Chart } from "./chart.tsx";
import { Markdown } from "./markdown.tsx";
import { type Inbox, Needs } from "./needs.tsx";
import { Badge, Card, dollars, Empty, Loaded } from "./parts.tsx";
import { type Answer, useAnswer, useScene } from "./scene.ts";

const DAYS = 30;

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
      <Needs inbox={inbox} />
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
