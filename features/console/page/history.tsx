// The changes to memory, lists and skills, each with its diff and the way to take it back.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Commit, FileDiff } from "../../changes/index.ts";
import { ask } from "./calls.ts";
import { Act } from "./controls.tsx";
import { Diffs } from "./diff.tsx";
import { plainOf } from "./markdown.tsx";
import { Card, Empty, Loaded, RunLink, Time } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

function Changed({
  commit: { id, run },
  canRevert,
}: {
  commit: Commit;
  canRevert: boolean;
}): VNode {
  const { words, language, toast } = useScene();
  async function revert(): Promise<void> {
    toast(plainOf((await ask<{ text: string }>("changes.revert", { id, language })).text));
  }
  // All of its files, since all are taken back together.
  return (
    <Loaded answer={useAnswer<{ diffs: FileDiff[] }>("memory.diff", { id }, "once")}>
      {({ diffs }) => (
        <>
          <Diffs diffs={diffs} />
          <div class="actions">
            {canRevert ? <Act does={revert}>{words.revert}</Act> : <small>{words.reverted}</small>}
            {run && <RunLink id={run} />}
          </div>
        </>
      )}
    </Loaded>
  );
}

function Change(props: { commit: Commit; canRevert: boolean; isNewest: boolean }): VNode {
  const { subject, at } = props.commit;
  const [isOpen, setOpen] = useState(props.isNewest);
  return (
    <details
      class="change"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <span>{subject}</span>
        <small>
          <Time at={at} />
        </small>
      </summary>
      {isOpen && <Changed {...props} />}
    </details>
  );
}

/** A revert can itself be taken back. */
function isUndone({ id }: Commit, all: Commit[]): boolean {
  return all.some((other) => other.reverts === id && !isUndone(other, all));
}

export function History({ path }: { path?: string }): VNode {
  const { words } = useScene();
  return (
    <Card title={words.history}>
      <Loaded answer={useAnswer<Commit[]>("memory.history", { path })}>
        {(commits) =>
          commits.length === 0 ? (
            <Empty>{words.noHistory}</Empty>
          ) : (
            commits.map((commit, place) => (
              <Change
                key={commit.id}
                commit={commit}
                isNewest={place === 0}
                canRevert={!isUndone(commit, commits)}
              />
            ))
          )
        }
      </Loaded>
    </Card>
  );
}
