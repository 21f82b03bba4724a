// `/healthz` and `/metrics`. They need no token, so they hold numbers and no words of anyone's.
import type { Kernel } from "../../../core/kernel/index.ts";
import type { Health } from "../../../core/ports/channel.ts";
import type { Route } from "../../../core/ports/route.ts";
import type { Quota } from "../../runs/index.ts";
import { LOOPBACK } from "../loopback.ts";

type Metric = [name: string, type: "gauge" | "counter", help: string, samples: [string, number][]];

function metrics(kernel: Kernel, quota: Quota, health: Record<string, Health>): Metric[] {
  const { runs, outbox, questions, events } = kernel;
  const one = (value: number): [string, number][] => [["", value]];
  const byState = <State extends string>(
    states: State[],
    count: (state: State) => number,
  ): [string, number][] => states.map((state) => [`{state="${state}"}`, count(state)]);
  const channels = Object.entries(health).map(([name, { state }]): [string, number] => [
    `{channel=${JSON.stringify(name)}}`,
    Number(state === "connected"),
  ]);
  return [
    ["spotter_channel_connected", "gauge", "Whether a channel is connected.", channels],
    ["spotter_events_total", "counter", "Events stored.", one(events.table.nextId() - 1)],
    ["spotter_runs_total", "counter", "Runs queued.", one(runs.table.nextId() - 1)],
    [
      "spotter_runs_open",
      "gauge",
      "Runs that have not ended.",
      byState(["queued", "running", "waiting", "held"], (state) =>
        runs.table.count("state = ?", state),
      ),
    ],
    [
      "spotter_letters",
      "gauge",
      "Messages not delivered.",
      byState(["pending", "held", "failed"], (state) => outbox.count(state)),
    ],
    ["spotter_questions_open", "gauge", "Questions that wait.", one(questions.open().length)],
    [
      "spotter_breakers_open",
      "gauge",
      "Profiles whose work is held.",
      one(quota.openBreakers().length),
    ],
    ["spotter_spent_today_dollars", "gauge", "Today's cost.", one(quota.spending.today().dollars)],
    [
      "process_resident_memory_bytes",
      "gauge",
      "The gateway's memory.",
      one(process.memoryUsage.rss()),
    ],
    ["process_start_time_seconds", "gauge", "When it started.", one(performance.timeOrigin / 1000)],
  ];
}

export function healthRoutes(
  kernel: Kernel,
  quota: Quota,
  health: () => Record<string, Health>,
): Route[] {
  return [
    {
      prefix: "/healthz",
      handle(_request, response): void {
        const states = Object.entries(health()).map(([name, { state }]) => [name, state]);
        const ok = states.every(([, state]) => state === "connected" || state === "connecting");
        response.writeHead(ok ? 200 : 503, { "content-type": "application/json" });
        response.end(JSON.stringify({ ok, channels: Object.fromEntries(states) }));
      },
    },
    {
      prefix: "/metrics",
      handle({ headers }, response): void {
        // A tunnel for webhooks, or a web page under another name, also reaches this port.
        if (!LOOPBACK.test(headers.host ?? ""))
          return void response.writeHead(403).end("Ask for /metrics at localhost.\n");
        const lines = metrics(kernel, quota, health()).flatMap(([name, type, help, samples]) => [
          `# HELP ${name} ${help}`,
          `# TYPE ${name} ${type}`,
          ...samples.map(([labels, value]) => `${name}${labels} ${value}`),
        ]);
        response.writeHead(200, { "content-type": "text/plain; version=0.0.4" });
        response.end(`${lines.join("\n")}\n`);
      },
    },
  ];
}
