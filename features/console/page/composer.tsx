// What is written stays here until the gateway has stored it. Sent again unchanged, it has the same
// key, so a lost acknowledgement cannot make it run twice.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Attachment } from "../../../core/ports/channel.ts";
import { LARGEST_UPLOAD } from "../../../core/ports/console.ts";
import { formatDuration } from "../../../core/ports/wording.ts";
import type { CommandHint } from "../web/site.ts";
import { newKey, say, upload } from "./calls.ts";
import { Hints } from "./hints.tsx";
import { Icon, IconButton } from "./parts.tsx";
import { type Recording, record } from "./recorder.ts";
import { useScene } from "./scene.ts";

interface Draft {
  key: string;
  text: string;
  files: { file: File; kind: Attachment["kind"] }[];
}

const DRAFT = "spotter.draft";
const MOST_FILES = 20;
const isTouch = (): boolean => matchMedia("(pointer: coarse)").matches;
const blank = (): Draft => ({ key: newKey(), text: "", files: [] });

function Stopwatch(): VNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((before) => before + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return <>{formatDuration(seconds * 1000)}</>;
}

export function Composer(props: {
  commands: CommandHint[];
  hidden: boolean;
  onSend(): void;
}): VNode {
  const { commands, hidden, onSend } = props;
  const { words, language, toast, report } = useScene();
  const [draft, setDraft] = useState<Draft>(() => ({
    ...blank(),
    ...JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}"),
  }));
  const [isSending, setSending] = useState(false);
  const [recording, setRecording] = useState<Recording>();
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isEmpty = !draft.text.trim() && draft.files.length === 0;
  const change = (patch: Partial<Draft>): void => setDraft({ ...draft, ...patch, key: newKey() });

  useLayoutEffect(() => {
    const key = draft.files.length === 0 ? draft.key : undefined;
    sessionStorage.setItem(DRAFT, JSON.stringify({ key, text: draft.text }));
    field.current?.style.removeProperty("height");
    if (draft.text) field.current?.style.setProperty("height", `${field.current.scrollHeight}px`);
  }, [draft]);

  // On a phone, the keyboard would cover the chat.
  useEffect(() => {
    if (!hidden && !isTouch()) field.current?.focus();
  }, [hidden]);

  async function send(sent: Draft): Promise<void> {
    setDraft(sent);
    setSending(true);
    try {
      const attachments = await Promise.all(sent.files.map(({ file, kind }) => upload(file, kind)));
      await say({ key: sent.key, text: sent.text, attachments, language });
      setDraft(blank());
      onSend();
    } catch (error) {
      report(error);
    }
    setSending(false);
  }

  function attach(list: FileList | null | undefined): void {
    if (isSending) return;
    const files = [...draft.files];
    for (const file of list ?? []) {
      if (file.size > LARGEST_UPLOAD) toast(words.tooLarge(file.name, LARGEST_UPLOAD / 2 ** 20));
      else if (files.length === MOST_FILES) toast(words.tooMany(MOST_FILES));
      else
        files.push({
          file,
          kind: /^image\/(png|jpeg|gif|webp)$/.test(file.type) ? "picture" : "file",
        });
    }
    change({ files });
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isSending) return;
    if (!recording) return isEmpty ? undefined : send(draft);
    setRecording(undefined);
    const file = await recording.finish().catch(() => toast(words.tooShort));
    if (file)
      await send({ ...draft, key: newKey(), files: [...draft.files, { file, kind: "voice" }] });
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Enter also picks a word in an input method, and is a phone's only way to a new line.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !isComposing && !isTouch()) void submit(event);
  }

  function takeFiles(event: Event, from: DataTransfer | null): void {
    if (!from?.files.length) return;
    event.preventDefault();
    attach(from.files);
  }

  function discard(): void {
    recording?.discard();
    setRecording(undefined);
  }

  return (
    <form
      class="composer"
      onSubmit={submit}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
    >
      <Hints
        commands={commands}
        typed={draft.text}
        onPick={(text) => {
          change({ text });
          field.current?.focus();
        }}
      />
      {draft.files.map((it, index) => (
        <span class="chip" key={index}>
          <span>{it.file.name}</span>
          <IconButton
            icon="close"
            label={words.remove(it.file.name)}
            onClick={() => change({ files: draft.files.filter((other) => other !== it) })}
          />
        </span>
      ))}
      <div class="entry">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
            currentTarget.value = "";
          }}
        />
        <IconButton icon="attach" label={words.attach} onClick={() => picker.current?.click()} />
        {recording ? (
          <span class="recording">
            {words.recording} <Stopwatch />
          </span>
        ) : (
          <textarea
            ref={field}
            rows={1}
            value={draft.text}
            readOnly={isSending}
            aria-label={words.message}
            placeholder={words.message}
            onInput={({ currentTarget }) => change({ text: currentTarget.value })}
            onKeyDown={onKeyDown}
            onPaste={(event) => takeFiles(event, event.clipboardData)}
          />
        )}
        <IconButton
          icon={recording ? "close" : "record"}
          label={recording ? words.discard : words.record}
          onClick={
            recording ? discard : () => record().then(setRecording, () => toast(words.noMicrophone))
          }
        />
        <button
          type="submit"
          class="round primary"
          aria-label={words.send}
          disabled={isSending || (isEmpty && !recording)}
        >
          <Icon name="send" />
        </button>
      </div>
    </form>
  );
}
