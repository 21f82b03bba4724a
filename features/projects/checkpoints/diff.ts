// What a turn changed. Files that may hold secrets are named, and not shown.
import type { Base } from "../../../core/domain/index.ts";
import type { Language, Message } from "../../../core/kernel/index.ts";
import { isSecretFileName } from "../../../core/system/secrets.ts";
import { maskPatch, renderDiff } from "../../changes/index.ts";
import { type Checkpoint, isOver, turnOf } from "./checkpoint.ts";
import { ignoredAmong } from "./ignoring.ts";
import { withoutFolders } from "./move.ts";
import { patchOf } from "./patch.ts";
import { button, nameOfTurn, Replies } from "./replies.ts";
import { gitFolders } from "./repositories.ts";
import type { CheckpointStore } from "./store.ts";
import { isFolder } from "./tree.ts";
import { wording } from "./wording.ts";

export async function diff(
  { kernel: { runs }, secrets }: Base,
  store: CheckpointStore,
  checkpoint: Checkpoint,
  language: Language,
): Promise<Message> {
  const words = wording[language];
  const { run, directory, undoneAt } = checkpoint;
  const replies = new Replies(directory, words);
  const turn = await turnOf(store, checkpoint);
  const gitFolder = gitFolders(turn);
  const changes = withoutFolders(turn.changes.filter(({ path }) => !gitFolder(path)));
  const paths = changes.map(({ path }) => path);
  const ignored = await ignoredAmong(store, turn, paths);
  const open = changes.filter(
    ({ path, from, to }) =>
      [from, to].every((it) => !it || store.objects.has(it.id, it.size) || isFolder(it)) &&
      !ignored.has(path) &&
      !isSecretFileName(replies.nameOf(path)) &&
      !path.includes("/.git/"),
  );
  const shown = new Set(open.map(({ path }) => path));
  const whole = await patchOf(store, new Map(open.map((it) => [replies.nameOf(it.path), it])));
  const patch = whole && maskPatch(secrets.mask(whole));
  const state = undoneAt ? words.isUndone : !isOver(runs, run) && words.soFar;
  const { text, file } = replies.compose(
    [words.heading(nameOfTurn(runs, run), paths.length), state].filter(Boolean).join(" "),
    patch ? renderDiff(patch, language).text : replies.paths(undefined, [...shown]),
    patch === undefined && words.tooLong,
    replies.paths(
      words.withheld,
      paths.filter((path) => !shown.has(path)),
    ),
  );
  const canMove = isOver(runs, run) && turn.changes.length > 0;
  return {
    text,
    file: patch ? { name: `run-${run}.diff`, kind: "file", text: patch } : file,
    buttons: canMove ? button(undoneAt ? "redo" : "undo", checkpoint, words) : [],
  };
}
