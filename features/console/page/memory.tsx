// Memory, lists and skills: each file, its history, and what each change did.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Commit, FileDiff } from "../../changes/index.ts";
import type { WorkspaceFile } from "../../memory/index.ts";
import { Back, Card, DiffLine, Empty, Loaded, Time } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

const LEVELS = ["long", "scratch", "todo", "skill", "outside", "archive"] as const;
const ALL = "history";

function Diff({ id, path }: { id: string; path?: string }): VNode {
  return (
    <Loaded answer={useAnswer<{ diffs: FileDiff[] }>("memory.diff", { id, path })}>
      {({ diffs }) =>
        diffs.map(({ path, added, removed, lines }) => (
          <div class="diff" key={path}>
            <small>
              <span>{path}</span>
              <span>
                +{added} −{removed}
              </span>
            </small>
            {lines.map((line, index) => (
              <DiffLine key={index} line={line} />
            ))}
          </div>
        ))
      }
    </Loaded>
  );
}

function Change({
  commit: { id, at, subject, run },
  path,
  isNewest,
}: {
  commit: Commit;
  isNewest: boolean;
  path?: string;
}): VNode {
  const { words } = useScene();
  const [isOpen, setOpen] = useState(isNewest);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {subject}{" "}
        <small>
          <Time at={at} />
        </small>
      </summary>
      {run && <a href={`#/runs/${run}`}>{words.run(run)}</a>}
      {isOpen && <Diff id={id} path={path} />}
    </details>
  );
}

function History({ path }: { path?: string }): VNode {
  const { words } = useScene();
  return (
    <Card title={words.history}>
      <Loaded answer={useAnswer<Commit[]>("memory.history", { path })}>
        {(commits) =>
          commits.length === 0 ? (
            <Empty>{words.noHistory}</Empty>
          ) : (
            commits.map((it, place) => (
              <Change key={it.id} commit={it} path={path} isNewest={place === 0} />
            ))
          )
        }
      </Loaded>
    </Card>
  );
}

/** As the agent reads it: rendering would hide comments and the targets of links. */
function Content({ path }: { path: string }): VNode {
  const { words } = useScene();
  return (
    <Card title={path}>
      <Loaded answer={useAnswer<{ text: string; whole: boolean }>("memory.read", { path })}>
        {({ text, whole }) => (
          <>
            <pre class="source">{text}</pre>
            {!whole && <Empty>{words.notWhole}</Empty>}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Entry({ path, changedAt, size, cap, chosen }: WorkspaceFile & { chosen: string }): VNode {
  const { words } = useScene();
  return (
    <li>
      <a class="row" href={`#/memory/${encodeURIComponent(path)}`} aria-current={path === chosen}>
        <span class="title">{path.replace(/^(memory\/\w+|\w+)\/|\/SKILL\.md$/g, "")}</span>
        {cap && <meter value={size} max={cap} aria-label={words.filled} title={`${size}/${cap}`} />}
        <small>
          <Time at={changedAt} />
        </small>
      </a>
    </li>
  );
}

export function Memory({ chosen }: { chosen: string }): VNode {
  const { words } = useScene();
  const files = useAnswer<WorkspaceFile[]>("memory.list");
  const path = chosen === ALL ? undefined : chosen || undefined;
  return (
    <div class="split">
      <div class="card list">
        <a class="row" href={`#/memory/${ALL}`} aria-current={!path}>
          {words.allChanges}
        </a>
        <Loaded answer={files}>
          {(list) =>
            LEVELS.filter((level) => list.some((it) => it.level === level)).map((level) => (
              <section key={level}>
                <h2>{words.levels[level]}</h2>
                <ul class="rows">
                  {list
                    .filter((it) => it.level === level)
                    .map((it) => (
                      <Entry key={it.path} {...it} chosen={chosen} />
                    ))}
                </ul>
              </section>
            ))
          }
        </Loaded>
      </div>
      <div class={chosen ? "detail" : "detail default"} key={chosen}>
        <Back to="#/memory">{words.views.memory}</Back>
        {path && <Content path={path} />}
        <History path={path} />
      </div>
    </div>
  );
}
