// The runs, and beside them the chain of causes of the one that is chosen.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Run, RunState } from "../../../core/kernel/index.ts";
import { formatDuration } from "../../../core/ports/wording.ts";
import type { Explanation, Link } from "../why/index.ts";
import { Markdown } from "./markdown.tsx";
import { Back, Badge, Card, dollars, Empty, Loaded, Time, type Tone } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

export type Listed = Pick<
  Run,
  "id" | "title" | "kind" | "lane" | "state" | "createdAt" | "startedAt" | "endedAt" | "usage"
>;

const PAGE = 50;
const TONES: Record<RunState, Tone> = {
  queued: "plain",
  running: "busy",
  waiting: "warn",
  held: "warn",
  done: "good",
  failed: "bad",
  stopped: "plain",
  interrupted: "bad",
};

export function RunBadge({ state }: { state: RunState }): VNode {
  return <Badge tone={TONES[state]}>{useScene().words.runStates[state]}</Badge>;
}

function Step({ kind, id, at, text, of }: Link & { of: number }): VNode {
  const { words } = useScene();
  const isOther = kind === "run" && id !== of;
  return (
    <li class={kind}>
      <small>
        {isOther ? <a href={`#/runs/${id}`}>{words.run(id)}</a> : words.links[kind]}{" "}
        <Time at={at} />
      </small>
      <Markdown text={text} />
    </li>
  );
}

function Why({ id, isDefault }: { id: number; isDefault: boolean }): VNode {
  const { words, order } = useScene();
  const why = useAnswer<Explanation>("why", { run: id });
  const listed = useAnswer<Listed[]>("runs.list", { before: id + 1, limit: 1 });
  const { state, title } = listed.data?.find((run) => run.id === id) ?? {};
  const isOpen = state && ["queued", "running", "waiting", "held"].includes(state);
  return (
    <div class={isDefault ? "detail default" : "detail"}>
      <Back to="#/runs">{words.views.runs}</Back>
      <Card title={words.run(id)}>
        {title && <p>{title}</p>}
        <Loaded answer={why}>
          {({ chain, steps, end }) => (
            <ol class="chain">
              {[...chain, ...steps].map((link) => (
                <Step key={link.kind + link.id} {...link} of={id} />
              ))}
              <li class={`end ${state ? TONES[state] : ""}`}>
                <small>{words.outcome}</small>
                <Markdown text={end.join("\n\n")} />
              </li>
            </ol>
          )}
        </Loaded>
        {isOpen && (
          <button type="button" onClick={() => order(`/stop ${id}`)}>
            {words.stop}
          </button>
        )}
        {state === "failed" && (
          <button type="button" onClick={() => order(`/retry ${id}`)}>
            {words.deal.failed}
          </button>
        )}
      </Card>
    </div>
  );
}

function Row({ run, isChosen }: { run: Listed; isChosen: boolean }): VNode {
  const { id, title, kind, state, createdAt, startedAt, endedAt, usage } = run;
  return (
    <li>
      <a class="row" href={`#/runs/${id}`} aria-current={isChosen}>
        <div>
          <span class="title">{title}</span>
          <small>
            <span>#{id}</span>
            <Time at={createdAt} />
            {kind !== "agent" && <span>{kind}</span>}
            {startedAt && endedAt && <span>{formatDuration(endedAt - startedAt)}</span>}
            {usage && <span>{dollars(usage.dollars, usage.estimated, usage.guessed)}</span>}
          </small>
        </div>
        <RunBadge state={state} />
      </a>
    </li>
  );
}

export function Runs({ chosen }: { chosen: string }): VNode {
  const { words } = useScene();
  const [before, setBefore] = useState<number>();
  const runs = useAnswer<Listed[]>("runs.list", { limit: PAGE, before });
  const id = Number(chosen) || (runs.data?.[0]?.id ?? 0);
  return (
    <div class="split">
      <div class="card list">
        <Loaded answer={runs}>
          {(list) => (
            <>
              {before && (
                <button type="button" class="more" onClick={() => setBefore(undefined)}>
                  {words.newest}
                </button>
              )}
              {list.length === 0 && <Empty>{words.noRuns}</Empty>}
              <ul class="rows">
                {list.map((run) => (
                  <Row key={run.id} run={run} isChosen={run.id === id} />
                ))}
              </ul>
              {list.length === PAGE && (
                <button type="button" class="more" onClick={() => setBefore(list.at(-1)?.id)}>
                  {words.earlier}
                </button>
              )}
            </>
          )}
        </Loaded>
      </div>
      {id > 0 && <Why key={id} id={id} isDefault={!Number(chosen)} />}
    </div>
  );
}
