import type { VNode } from "preact";
import type { RuleSummary } from "../../automation/index.ts";
import { ask } from "./calls.ts";
import { Act } from "./controls.tsx";
import { plainOf } from "./markdown.tsx";
import { Badge, Card, Empty, Loaded, RunLink, Time } from "./parts.tsx";
import { RunBadge } from "./run.tsx";
import { useAnswer, useScene } from "./scene.ts";

function Rule({
  name,
  about,
  trigger,
  builtIn,
  paused,
  pausedBy,
  problem,
  next,
  timezone,
  last,
}: RuleSummary): VNode {
  const { words, language, toast, timezone: usual } = useScene();
  async function act(verb: "run" | "pause" | "resume"): Promise<void> {
    const reply = await ask<{ text: string }>("rules.command", {
      args: `${verb} ${name}`,
      language,
    });
    toast(plainOf(reply.text));
  }
  const toggle = paused ? "resume" : "pause";
  return (
    <Card title={name}>
      <p class="badges">
        <code>{trigger}</code>
        {builtIn && <Badge tone="plain">{words.builtIn}</Badge>}
        {paused && <Badge tone="warn">{words.paused}</Badge>}
      </p>
      {paused && (
        <p>
          {pausedBy?.run
            ? words.pausedByAgent
            : pausedBy?.name
              ? words.pausedBy(pausedBy.name)
              : words.pauses[paused]}{" "}
          {pausedBy?.run && <RunLink id={pausedBy.run} />}
        </p>
      )}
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
              <a class="link" href={`#/runs/${last.run}`}>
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
          <Act key={place} does={() => act(verb)}>
            {words.ruleVerbs[verb]}
          </Act>
        ))}
      </div>
    </Card>
  );
}

export function Rules(): VNode {
  const { words } = useScene();
  const listed = useAnswer<{ rules: RuleSummary[]; problem?: string; isVoid: boolean }>(
    "rules.list",
  );
  return (
    <Loaded answer={listed}>
      {({ rules, problem, isVoid }) => (
        <>
          {problem && (
            <p class="problem">
              <strong>{isVoid ? words.noRulesInForce : words.oldRulesInForce}</strong>
              {`\n${problem}`}
            </p>
          )}
          {!problem && rules.every(({ builtIn }) => builtIn) && <Empty>{words.noRules}</Empty>}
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
