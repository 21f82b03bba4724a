// The runs, and beside them the one that is being read.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatDuration } from "../../../core/ports/wording.ts";
import type { RunSummary } from "../why/index.ts";
import { Search } from "./controls.tsx";
import { dollars, Empty, Loaded, Time } from "./parts.tsx";
import { RunBadge, RunPane } from "./run.tsx";
import { useAnswer, useScene } from "./scene.ts";

const PAGE = 50;
const FILTERS = ["all", "active", "failed", "chat", "rules"] as const;

interface Filter {
  query: string;
  show: (typeof FILTERS)[number];
}

function Row({ run, isChosen }: { run: RunSummary; isChosen: boolean }): VNode {
  const { words } = useScene();
  const { id, title, state, createdAt, startedAt, endedAt, usage, kind } = run;
  return (
    <li>
      <a class="row" href={`#/runs/${id}`} aria-current={isChosen}>
        <div>
          <span class="title">{title}</span>
          <small>
            <span>#{id}</span>
            <Time at={createdAt} />
            {kind !== "agent" && <span>{kind === "command" ? words.command : words.ownStep}</span>}
            {startedAt && endedAt && <span>{formatDuration(endedAt - startedAt)}</span>}
            {usage && <span>{dollars(usage.dollars, usage.estimated, usage.guessed)}</span>}
          </small>
        </div>
        <RunBadge state={state} />
      </a>
    </li>
  );
}

/** Each page begins where the one above it ends, however many runs have come since. */
function Page(props: { filter: Filter; before?: number; chosen: number }): VNode {
  const { filter, before, chosen } = props;
  const { words } = useScene();
  const [goesOn, setGoesOn] = useState(false);
  const isFiltered = filter.query || filter.show !== "all";
  return (
    <Loaded answer={useAnswer<RunSummary[]>("runs.list", { ...filter, limit: PAGE, before })}>
      {(runs) => (
        <>
          {runs.length === 0 && !before && (
            <Empty>{isFiltered ? words.noMatch : words.noRuns}</Empty>
          )}
          <ul class="rows">
            {runs.map((run) => (
              <Row key={run.id} run={run} isChosen={run.id === chosen} />
            ))}
          </ul>
          {runs.length === PAGE &&
            (goesOn ? (
              <Page {...props} before={runs.at(-1)?.id} />
            ) : (
              <button type="button" class="more" onClick={() => setGoesOn(true)}>
                {words.earlier}
              </button>
            ))}
        </>
      )}
    </Loaded>
  );
}

export function Runs({ chosen }: { chosen: string }): VNode {
  const { words } = useScene();
  const [filter, setFilter] = useState<Filter>({ query: "", show: "all" });
  // Until a row is chosen, the pane keeps the run that was the newest when the view opened.
  const [read] = useState({ id: 0 });
  const newest = useAnswer<RunSummary[]>("runs.list", { limit: 1 }).data?.[0]?.id ?? 0;
  read.id = Number(chosen) || read.id || newest;
  return (
    <div class="split">
      <div class="card list">
        <div class="filters">
          <Search label={words.searchRuns} onInput={(query) => setFilter({ ...filter, query })} />
          <select
            aria-label={words.filter}
            onChange={({ currentTarget }) =>
              setFilter({ ...filter, show: FILTERS[currentTarget.selectedIndex] ?? "all" })
            }
          >
            {FILTERS.map((it) => (
              <option key={it}>{words.filters[it]}</option>
            ))}
          </select>
        </div>
        <Page filter={filter} chosen={read.id} />
      </div>
      {read.id > 0 && <RunPane key={read.id} id={read.id} isDefault={!Number(chosen)} />}
    </div>
  );
}
