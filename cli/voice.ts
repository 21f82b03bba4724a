// `spotter voice`. Neither command needs a gateway, and a running one needs no restart.
import { readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { createMask } from "../adapters/host/secrets/index.ts";
import { createSpeech, settings } from "../adapters/speech/index.ts";
import { installationIn } from "../adapters/speech/local/folder.ts";
import {
  copyModel,
  fetchModel,
  HUBS,
  installEngine,
  modelIn,
  type Report,
} from "../adapters/speech/local/install.ts";
import { readSettings } from "../core/ports/settings.ts";
import { type Context, UsageError } from "./context.ts";

async function wordsIn(context: Context, file: string, order?: string): Promise<string> {
  const { home, environment } = context;
  const values = readSettings(settings, { ...environment, ...(order && { SPEECH_ORDER: order }) });
  const { mask, add } = createMask();
  add(values.SPEECH_API_KEY ?? "");
  const log = { warn(): void {} }; // The causes are in the result.
  const recording = await readFile(file);
  const speech = createSpeech({ settings: values, home, env: process.env, log });
  const heard = await speech.hear(recording, { vocabulary: [] }).finally(speech.close);
  if (heard.state === "unusable") throw new Error(`${file}: ${heard.reason}`);
  if (heard.state === "failed") {
    const none = "There is no recogniser. Run spotter voice install, or set SPEECH_URL.";
    throw new Error(mask(heard.reasons.join("\n")) || none);
  }
  if (!heard.text) throw new Error(`No words were heard in ${file}.`);
  return heard.text;
}

export async function hear(context: Context, file: string): Promise<void> {
  context.print(await wordsIn(context, file));
}

/** A terminal gets one line that counts up, and a log a line for each tenth. */
function reportTo({ warn }: Context): Report {
  const { isTTY } = process.stderr;
  let shown = "";
  return {
    say: warn,
    progress(name, share): void {
      const line = `${name} ${isTTY ? Math.floor(share * 100) : Math.floor(share * 10) * 10}%`;
      if (line !== shown) process.stderr.write(`${line}${isTTY && share < 1 ? "\r" : "\n"}`);
      shown = line;
    },
  };
}

export async function install(
  context: Context,
  folder: string | undefined,
  { mirror }: { mirror?: string },
): Promise<void> {
  const { home, environment, print } = context;
  if (mirror && !/^https?:\/\/./.test(mirror)) {
    throw new UsageError(`--mirror is "${mirror}". Give an http:// or https:// address.`);
  }
  const source = folder && resolve(folder);
  if (source) modelIn(source);
  const installation = installationIn(home);
  const report = reportTo(context);
  const hubs = mirror ? [mirror.replace(/(?<!\/)\/+$/, "")] : HUBS;
  await installEngine(installation, process.env, report);
  const samples = source
    ? await copyModel(installation, source, report)
    : await fetchModel(installation, hubs, environment, report);
  if (samples.length === 0) samples.push(join(home.program, "dist", "sample.ogg"));
  for (const sample of samples) {
    print(`${basename(sample)}: ${await wordsIn(context, sample, "local")}`);
  }
  print("Speech recognition works. Send a voice message, or /retry one that was kept.");
}
