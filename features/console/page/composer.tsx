// What is written stays here until the gateway has stored it. Sent again unchanged, it has the same
// key, so a lost acknowledgement cannot make it run twice.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { LARGEST_UPLOAD } from "../../../core/ports/console.ts";
import { formatDuration } from "../../../core/ports/wording.ts";
import type { CommandHint } from "../web/site.ts";
import { newKey, say, upload } from "./calls.ts";
import { Act } from "./controls.tsx";
import { blank, type Draft, storeDraft, storedFiles, storedWords } from "./draft.ts";
import { Hints, useHints } from "./hints.tsx";
import { Icon, IconButton } from "./parts.tsx";
import { type Recording, record } from "./recorder.ts";
import { useScene } from "./scene.ts";

const MOST_FILES = 20;
const isTouch = (): boolean => matchMedia("(pointer: coarse)").matches;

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
  const [stored] = useState(storedWords);
  const [draft, showDraft] = useState<Draft>(stored);
  // Until its files are back, a draft can be neither changed nor sent.
  const [isSending, setSending] = useState(stored.count > 0);
  const [recording, setRecording] = useState<Recording>();
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isEmpty = !draft.text.trim() && draft.files.length === 0;
  const latest = useRef(draft);
  latest.current = draft;
  function setDraft(next: Draft): void {
    storeDraft(next, latest.current).catch(() => toast(words.draftNotKept));
    showDraft(next);
  }
  const change = (patch: Partial<Draft>): void =>
    setDraft({ ...latest.current, ...patch, key: newKey() });
  const hinting = useHints(commands, draft.text, (text) => {
    change({ text });
    field.current?.focus();
  });

  useEffect(() => {
    if (stored.count === 0) return;
    void storedFiles()
      .catch(() => [])
      .then((files) => {
        if (files.length < stored.count) toast(words.attachAgain);
        showDraft({ ...stored, files });
        setSending(false);
      });
  }, []);

  // The microphone is on only while that shows. What it has heard waits in the draft.
  useEffect(() => {
    if (!hidden) return;
    void finish().then((files) => {
      if (!files) return;
      change({ files });
      toast(words.recordingKept);
    });
  }, [hidden, recording]);
  useEffect(() => () => recording?.discard(), [recording]);

  useLayoutEffect(() => {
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

  /** Ends the recording, and gives the draft's files with it. */
  async function finish(): Promise<Draft["files"] | undefined> {
    setRecording(undefined);
    const file = await recording?.finish().catch(() => toast(words.tooShort));
    return file ? [...latest.current.files, { file, kind: "voice" }] : undefined;
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isSending) return;
    if (!recording) return isEmpty ? undefined : send(draft);
    // While the sound is converted, a second tap would send the words without it.
    setSending(true);
    const files = await finish();
    if (files) await send({ ...draft, key: newKey(), files });
    else setSending(false);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Enter also picks a word in an input method, and is a phone's only way to a new line.
    if (event.isComposing || event.keyCode === 229) return;
    if (hinting.takeKey(event)) event.preventDefault();
    else if (event.key === "Enter" && !event.shiftKey && !isTouch()) void submit(event);
  }

  function takeFiles(event: Event, from: DataTransfer | null): void {
    if (!from?.files.length) return;
    event.preventDefault();
    attach(from.files);
  }

  return (
    <form
      class="composer"
      onSubmit={submit}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
    >
      <Hints {...hinting} />
      <div class="chips">
        {draft.files.map((it, index) => (
          <span class="chip" key={index}>
            <span class="title">{it.file.name}</span>
            <Act
              class="round"
              label={words.remove(it.file.name)}
              does={() => change({ files: draft.files.filter((other) => other !== it) })}
            >
              <Icon name="close" />
            </Act>
          </span>
        ))}
      </div>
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
            aria-activedescendant={
              hinting.fitting.length > 0 ? `hint-${hinting.chosen}` : undefined
            }
            onInput={({ currentTarget }) => change({ text: currentTarget.value })}
            onKeyDown={onKeyDown}
            onPaste={(event) => takeFiles(event, event.clipboardData)}
          />
        )}
        <Act
          class="round"
          label={recording ? words.discard : words.record}
          does={() =>
            recording
              ? setRecording(undefined)
              : record().then(setRecording, () => toast(words.noMicrophone))
          }
        >
          <Icon name={recording ? "close" : "record"} />
        </Act>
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
