// A patch, file by file. A folded file costs nothing until it is opened.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type FileDiff, parsePatch } from "../../../core/system/patch.ts";
import { Dialog } from "./controls.tsx";
import { DiffLine, Icon } from "./parts.tsx";
import { useScene } from "./scene.ts";

const FEW_FILES = 2;
const LINES_AT_ONCE = 1000;

function File({ diff, isFolded }: { diff: FileDiff; isFolded: boolean }): VNode {
  const { path, state, binary, added, removed, lines } = diff;
  const { words } = useScene();
  const [isOpen, setOpen] = useState(!isFolded);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  return (
    <details
      class="diff"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <span>{path}</span>
        {state !== "changed" && <small>{words.fileStates[state]}</small>}
        {binary ? (
          <small>{words.binary}</small>
        ) : (
          <>
            <b class="good">+{added}</b>
            <b class="bad">−{removed}</b>
          </>
        )}
      </summary>
      {isOpen && (
        <pre>
          <span class="lines">
            {lines.slice(0, shown).map((line, index) => (
              <DiffLine key={index} line={line} />
            ))}
          </span>
        </pre>
      )}
      {isOpen && lines.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + LINES_AT_ONCE)}>
          {words.moreLines(lines.length - shown)}
        </button>
      )}
    </details>
  );
}

export function Diffs({ diffs }: { diffs: FileDiff[] }): VNode {
  return (
    <div>
      {diffs.map((diff) => (
        <File key={diff.path} diff={diff} isFolded={diffs.length > FEW_FILES} />
      ))}
    </div>
  );
}

/** Opens a message's patch on the whole screen, above that message's buttons. */
export function Patch(props: {
  patch: string;
  actions(close: () => void): ComponentChildren;
}): VNode | null {
  const { words } = useScene();
  const [isOpen, setOpen] = useState(false);
  const diffs = useMemo(() => parsePatch(props.patch), [props.patch]);
  const close = (): void => setOpen(false);
  if (diffs.length === 0) return null;
  return (
    <>
      <button type="button" class="enclosure" onClick={() => setOpen(true)}>
        <Icon name="diff" />
        {words.viewChanges(diffs.length)}
      </button>
      {isOpen && (
        <Dialog title={words.changedFiles(diffs.length)} fills onClose={close}>
          <Diffs diffs={diffs} />
          {props.actions(close)}
        </Dialog>
      )}
    </>
  );
}
