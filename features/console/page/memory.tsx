// Memory, lists and skills: their files, and beside them the one that is chosen.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { FoundLine, WorkspaceFile } from "../../memory/index.ts";
import { Search } from "./controls.tsx";
import { History } from "./history.tsx";
import { Note } from "./note.tsx";
import { Back, Empty, Loaded, Time } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

const LEVELS = ["long", "scratch", "todo", "skill", "outside", "archive"] as const;
const ALL = "history";

const addressOf = (path: string): string => `#/memory/${encodeURIComponent(path)}`;

function Found({ query }: { query: string }): VNode {
  const { words } = useScene();
  return (
    <Loaded answer={useAnswer<FoundLine[]>("memory.find", { query })}>
      {(lines) =>
        lines.length === 0 ? (
          <Empty>{words.noMatch}</Empty>
        ) : (
          <ul class="rows">
            {lines.map(({ path, line, text }) => (
              <li key={`${path}:${line}`}>
                <a class="row" href={addressOf(path)}>
                  <div>
                    {text}
                    <small>{`${path}:${line}`}</small>
                  </div>
                </a>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

function Entry({ path, changedAt, size, cap, chosen }: WorkspaceFile & { chosen: string }): VNode {
  const { words } = useScene();
  return (
    <li>
      <a class="row" href={addressOf(path)} aria-current={path === chosen}>
        <span class="title">{path.replace(/^(memory\/\w+|\w+)\/|\/SKILL\.md$/g, "")}</span>
        {cap && <meter value={size} max={cap} aria-label={words.filled} title={`${size}/${cap}`} />}
        <small>
          <Time at={changedAt} />
        </small>
      </a>
    </li>
  );
}

function Files({ chosen }: { chosen: string }): VNode {
  const { words } = useScene();
  const files = useAnswer<WorkspaceFile[]>("memory.list");
  return (
    <>
      <a class="row" href={`#/memory/${ALL}`} aria-current={!chosen || chosen === ALL}>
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
    </>
  );
}

export function Memory({ chosen }: { chosen: string }): VNode {
  const { words } = useScene();
  const [query, setQuery] = useState("");
  const path = chosen === ALL ? undefined : chosen || undefined;
  return (
    <div class="split">
      <div class="card list">
        <div class="filters">
          <Search label={words.searchMemory} onInput={setQuery} />
        </div>
        {query ? <Found query={query} /> : <Files chosen={chosen} />}
      </div>
      <div class={chosen ? "detail" : "detail default"} key={chosen}>
        <Back to="#/memory">{words.views.memory}</Back>
        {path && <Note path={path} />}
        <History path={path} />
      </div>
    </div>
  );
}
