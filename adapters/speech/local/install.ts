// Installs the engine and SenseVoice, which knows Chinese, English and both in one sentence.
import { existsSync, readFileSync } from "node:fs";
import { copyFile, mkdir, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { findProgram } from "../../places/programs.ts";
import { outputOf } from "../program.ts";
import { checksumOf, download } from "./download.ts";
import type { Installation } from "./folder.ts";

export const ENGINE_VERSION = "2.0.3";
const REPOSITORY = "csukuangfj/sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17";
const REVISION = "2365baeacb507f821a0c8120fcee3d484dba7a07";
export const HUBS = ["https://huggingface.co", "https://hf-mirror.com"];
const NPM_PATIENCE = 900_000;

const MODEL = {
  name: "model.int8.onnx",
  bytes: 239_233_841,
  sha256: "c71f0ce00bec95b07744e116345e33d8cbbe08cef896382cf907bf4b51a2cd51",
};
const TOKENS = {
  name: "tokens.txt",
  bytes: 315_894,
  sha256: "f449eb28dc567533d7fa59be34e2abca8784f771850c78a47fb731a31429a1dc",
};
const SAMPLES = [
  {
    name: "test_wavs/zh.wav",
    bytes: 178_988,
    sha256: "b77f1794fe374a0ba1ee1dc458bfaf9349496cbbfc32780c50ba3c5a7ad8e373",
  },
  {
    name: "test_wavs/en.wav",
    bytes: 228_908,
    sha256: "eb1eb008904465b74c304aad8342e8c7d3c6e61ffe9f66adcaca9cf0f76a93f4",
  },
];

export interface Report {
  say(line: string): void;
  progress(name: string, share: number): void;
}

export async function installEngine(
  { folder, engine }: Installation,
  env: Environment,
  report: Report,
): Promise<void> {
  const manifest = join(engine, "package.json");
  const version = existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version;
  const native = join(engine, "..", `sherpa-onnx-${process.platform}-${process.arch}`);
  if (version === ENGINE_VERSION && existsSync(native)) return;
  const npm = findProgram("npm", env);
  if (!npm) throw new Error("npm is needed to install the engine, and is not on the PATH.");
  report.say(`Installing sherpa-onnx ${ENGINE_VERSION} into ${folder}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const dependencies = { "sherpa-onnx-node": ENGINE_VERSION };
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  const line = [npm, "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"];
  await outputOf(line, { env, signal: AbortSignal.timeout(NPM_PATIENCE) }).catch((error) => {
    throw new Error(`npm could not install sherpa-onnx-node. ${reasonOf(error)}`);
  });
}

/** Gives the paths of recordings to try it on. */
export async function fetchModel(
  { folder, model, tokens }: Installation,
  hubs: string[],
  env: Environment,
  report: Report,
): Promise<string[]> {
  const samples = SAMPLES.map((sample) => ({
    ...sample,
    path: join(folder, basename(sample.name)),
  }));
  const files = [{ ...TOKENS, path: tokens }, { ...MODEL, path: model }, ...samples];
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const hub of hubs) {
    report.say(`Fetching SenseVoice (240 MB) from ${hub}`);
    try {
      for (const file of files) {
        const url = `${hub}/${REPOSITORY}/resolve/${REVISION}/${file.name}`;
        await download({ ...file, url }, env, (share) => report.progress(file.name, share));
      }
      report.say("The checksums are right.");
      return samples.map(({ path }) => path);
    } catch (error) {
      report.say(`That failed: ${reasonOf(error) || "no connection"}.`);
    }
  }
  throw new Error(
    `The model could not be fetched. Run this again to go on, or download ${MODEL.name} and ` +
      `${TOKENS.name} from ${HUBS[0]}/${REPOSITORY} and run: spotter voice install FOLDER`,
  );
}

export function modelIn(source: string): string {
  const model = [MODEL.name, "model.onnx"].map((name) => join(source, name)).find(existsSync);
  if (model && existsSync(join(source, TOKENS.name))) return model;
  throw new Error(
    `${source} must be a folder with ${MODEL.name} and ${TOKENS.name}, of a SenseVoice model. Unpack an archive first.`,
  );
}

/** Gives the paths of the recordings that came with it. */
export async function copyModel(
  { folder, model, tokens }: Installation,
  source: string,
  report: Report,
): Promise<string[]> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const [from, to] of [
    [modelIn(source), model],
    [join(source, TOKENS.name), tokens],
  ] as const) {
    await copyFile(from, `${to}.copy`);
    await rename(`${to}.copy`, to);
  }
  const isKnown = (await checksumOf(model)) === MODEL.sha256;
  report.say(isKnown ? "The checksum is right." : "This is not the model whose checksum is known.");
  return SAMPLES.map(({ name }) => join(source, name)).filter(existsSync);
}
