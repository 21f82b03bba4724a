// One run: what was asked, what came of it, and the chain of its causes.
import type { VNode } from "preact";
import type { RunState } from "../../../core/kernel/index.ts";
import type { Explanation, Link, RunDetail } from "../why/index.ts";
import { Act } from "./controls.tsx";
import { Markdown } from "./markdown.tsx";
import { Back, Badge, Card, Loaded, RunLink, Time, type Tone } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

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

function Step({ kind, id, at, text, cause, of }: Link & { of: number }): VNode {
  const { words } = useScene();
  return (
    <li class={kind}>
      <small>
        {kind === "run" && id !== of ? <RunLink id={id} /> : words.links[kind]} <Time at={at} />
      </small>
      <Markdown text={cause ?? text} />
    </li>
  );
}

function Story({ id, state }: RunDetail): VNode {
  const { words } = useScene();
  return (
    <Card title={words.story}>
      <Loaded answer={useAnswer<Explanation>("why", { run: id })}>
        {({ chain, steps, end }) => (
          <ol class="chain">
            {[...chain, ...steps].map((link) => (
              <Step key={link.kind + link.id} {...link} of={id} />
            ))}
            <li class={`end ${TONES[state]}`}>
              <small>{words.outcome}</small>
              <Markdown text={end.join("\n\n")} />
            </li>
          </ol>
        )}
      </Loaded>
    </Card>
  );
}

function Work(run: RunDetail): VNode {
  const { id, title, kind, state, asked, said, problem, endedAt, canRetry } = run;
  const { words, order } = useScene();
  const isCommand = kind === "command";
  return (
    <Card title={words.run(id)}>
      {title !== asked && <span class="title">{title}</span>}
      <div class="badges">
        <RunBadge state={state} />
        {!endedAt && <Act does={() => order(`/stop ${id}`, "stay")}>{words.stop}</Act>}
        {canRetry && <Act does={() => order(`/retry ${id}`)}>{words.deal.failed}</Act>}
      </div>
      {asked && <h3>{isCommand ? words.command : words.asked}</h3>}
      {asked && (isCommand ? <pre>{asked}</pre> : <p class="verbatim long">{asked}</p>)}
      {said && <h3>{isCommand ? words.printed : words.said}</h3>}
      {said && (isCommand ? <pre class="long">{said}</pre> : <Markdown text={said} />)}
      {problem && <h3>{words.problem}</h3>}
      {problem && <Markdown text={problem} />}
    </Card>
  );
}

export function RunPane({ id, isDefault }: { id: number; isDefault: boolean }): VNode {
  const { words } = useScene();
  return (
    <div class={isDefault ? "detail default" : "detail"}>
      <Back to="#/runs">{words.views.runs}</Back>
      <Loaded answer={useAnswer<RunDetail>("runs.get", { run: id })}>
        {(run) => (
          <>
            <Work {...run} />
            <Story {...run} />
          </>
        )}
      </Loaded>
    </div>
  );
}
