import type { VNode } from "preact";
import type { RuleSummary } from "../../automation/index.ts";
import { ask } from "./calls.ts";
import { Badge, Card, Empty, Loaded, Time } from "./parts.tsx";
import { RunBadge } from "./runs.tsx";
import { useAnswer, useScene } from "./scene.ts";

function Rule({
  name,
  about,
  trigger,
  builtIn,
  paused,
  problem,
  next,
  timezone,
  last,
}: RuleSummary): VNode {
  const { words, language, report, toast, timezone: usual } = useScene();
  function act(verb: "run" | "pause" | "resume"): void {
    ask("rules.command", { args: `${verb} ${name}`, language }).then(
      () => toast(words.ruleDone[verb]),
      report,
    );
  }
  const toggle = paused ? "resume" : "pause";
  return (
    <Card title={name}>
      <p class="badges">
        <code>{trigger}</code>
        {builtIn && <Badge tone="plain">{words.builtIn}</Badge>}
        {paused && <Badge tone="warn">{words.paused}</Badge>}
      </p>
      <p class="about">{about}</p>
      {problem && <p class="problem">{problem}</p>}
      <dl>
        {next.length > 0 && !paused && (
          <>
            <dt>{words.next}</dt>
            <dd>
              {next.map((at) => (
                <Time key={at} at={at} zone={timezone} />
              ))}
              {timezone !== usual && <span>{timezone}</span>}
            </dd>
          </>
        )}
        <dt>{words.last}</dt>
        <dd>
          {last ? (
            <>
              <a href={`#/runs/${last.run}`}>
                <Time at={last.at} />
              </a>
              <RunBadge state={last.state} />
            </>
          ) : (
            words.never
          )}
        </dd>
      </dl>
      <div class="actions">
        {(["run", toggle] as const).map((verb, place) => (
          <button type="button" key={place} onClick={() => act(verb)}>
            {words.ruleVerbs[verb]}
          </button>
        ))}
      </div>
    </Card>
  );
}

export function Rules(): VNode {
  const { words } = useScene();
  const listed = useAnswer<{ rules: RuleSummary[]; problem?: string }>("rules.list");
  return (
    <Loaded answer={listed}>
      {({ rules, problem }) => (
        <>
          {problem && <p class="problem">{problem}</p>}
          {rules.every(({ builtIn }) => builtIn) && <Empty>{words.noRules}</Empty>}
          <div class="cards">
            {rules.map((rule) => (
              <Rule key={rule.name} {...rule} />
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}
