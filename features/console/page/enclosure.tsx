// A file in the chat. Its bytes are never given a type that a browser would run.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { BubbleFile } from "../../../core/ports/console.ts";
import { download } from "./calls.ts";
import { Dialog } from "./controls.tsx";
import { Icon } from "./parts.tsx";
import { useScene } from "./scene.ts";

const SAVING_MS = 60_000;

/** Not every browser tells a sound's format from its bytes. */
const SOUNDS: Record<string, string> = { wav: "audio/wav", mp3: "audio/mpeg", ogg: "audio/ogg" };

async function urlOf({ name = "", reference, text = "" }: Partial<BubbleFile>): Promise<string> {
  const content = reference ? await download(reference) : text;
  const type = SOUNDS[name.slice(-3)] ?? "application/octet-stream";
  return URL.createObjectURL(new Blob([content], { type }));
}

/** It fits the screen. A tap gives its own size, which scrolls. */
function Enlarged({ source, name }: { source: string; name: string }): VNode {
  const [isWhole, setWhole] = useState(false);
  return (
    <div class="enlarged">
      <button type="button" aria-pressed={isWhole} onClick={() => setWhole(!isWhole)}>
        <img src={source} alt={name} />
      </button>
    </div>
  );
}

export function Enclosure({ kind, name = kind, reference, text }: BubbleFile): VNode {
  const { words, report } = useScene();
  const [isLarge, setLarge] = useState(false);
  const [preview, setPreview] = useState<string>();
  useEffect(() => {
    if (kind === "file") return;
    // Without a preview it shows as a file, and a tap on that says what is wrong.
    const loading = urlOf({ name, reference }).catch(() => undefined);
    void loading.then(setPreview);
    return () => void loading.then((url) => url && URL.revokeObjectURL(url));
  }, [kind, name, reference]);

  async function save(): Promise<void> {
    const href = await urlOf({ name, reference, text });
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
  }

  const giveUp = (): void => setPreview(undefined);
  if (preview && kind === "voice") {
    // biome-ignore lint/a11y/useMediaCaption: its words are in the chat beside it.
    return <audio controls src={preview} aria-label={name} onError={giveUp} />;
  }
  const saving = (): unknown => save().catch(report);
  if (!preview) {
    return (
      <button type="button" class="enclosure" onClick={saving}>
        <Icon name="file" />
        {name}
      </button>
    );
  }
  return (
    <>
      <button type="button" class="picture" onClick={() => setLarge(true)}>
        <img src={preview} alt={name} onError={giveUp} />
      </button>
      {isLarge && (
        <Dialog title={name} fills onClose={() => setLarge(false)}>
          <Enlarged source={preview} name={name} />
          <div class="actions">
            <button type="button" onClick={saving}>
              {words.save}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
