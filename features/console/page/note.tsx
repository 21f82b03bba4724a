// One file of the workspace, as the agent reads it: rendering would hide comments and the targets
// of links. An edit names the version that it began from, and is kept here if that is out of date.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { OpenedFile } from "../../memory/index.ts";
import { ask } from "./calls.ts";
import { Act } from "./controls.tsx";
import { EDIT } from "./draft.ts";
import { Card, Empty, Icon, Loaded } from "./parts.tsx";
import { useAnswer, useScene } from "./scene.ts";

type Edit = Pick<OpenedFile, "text" | "version">;

function Todos({ todos = [] }: OpenedFile): VNode {
  const { language } = useScene();
  return (
    <div>
      {todos.map(({ id, title, done, due, depth }) => (
        <div key={id} style={{ paddingLeft: `${depth * 24}px` }}>
          <Act
            class="todo"
            checked={done}
            does={() => ask("memory.tick", { id, done: !done, language })}
          >
            <Icon name={done ? "ticked" : "box"} />
            <span>{title}</span>
            {due && <time>{due}</time>}
          </Act>
        </div>
      ))}
    </div>
  );
}

function Editor(props: { file: OpenedFile; edit: Edit; setEdit(edit?: Edit): void }): VNode {
  const { file, edit, setEdit } = props;
  const { words, language } = useScene();
  const isOutdated = edit.version !== file.version && edit.text !== file.text;
  async function save(version: Edit["version"]): Promise<void> {
    await ask("memory.write", { path: file.path, text: edit.text, version, language });
    setEdit();
  }
  return (
    <>
      <textarea
        class="editor"
        aria-label={file.path}
        value={edit.text}
        onInput={({ currentTarget }) => setEdit({ ...edit, text: currentTarget.value })}
      />
      {isOutdated && <p class="problem">{words.changedMeanwhile}</p>}
      {isOutdated && <pre class="verbatim">{file.text}</pre>}
      <div class="actions">
        {isOutdated ? (
          <Act key={file.version} class="danger" does={() => save(file.version)}>
            {words.replaceNewer}
          </Act>
        ) : (
          <Act class="primary" does={() => save(edit.version)}>
            {words.save}
          </Act>
        )}
        <Act does={() => setEdit()}>{words.cancel}</Act>
      </div>
    </>
  );
}

/** An edit outlasts a look at another file, and the tab. */
function useEdit(path: string): [Edit | undefined, (edit?: Edit) => void] {
  const name = `${EDIT} ${path}`;
  const [edit, setEdit] = useState<Edit | undefined>(
    () => JSON.parse(localStorage.getItem(name) ?? "null") ?? undefined,
  );
  function keep(next?: Edit): void {
    setEdit(next);
    if (next) localStorage.setItem(name, JSON.stringify(next));
    else localStorage.removeItem(name);
  }
  return [edit, keep];
}

export function Note({ path }: { path: string }): VNode {
  const { words } = useScene();
  const [edit, setEdit] = useEdit(path);
  return (
    <Card title={path}>
      <Loaded answer={useAnswer<OpenedFile>("memory.read", { path })}>
        {(file) => {
          const { text, version, whole, todos } = file;
          if (edit) return <Editor file={file} edit={edit} setEdit={setEdit} />;
          return (
            <>
              {todos?.length ? <Todos {...file} /> : <pre class="source">{text}</pre>}
              {!whole && <Empty>{words.notWhole}</Empty>}
              {version ? (
                <button type="button" onClick={() => setEdit({ text, version })}>
                  {words.edit}
                </button>
              ) : (
                <small>{words.notEditable}</small>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
