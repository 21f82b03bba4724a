import { join } from "node:path";
import { createSpeech, settings as speechSettings } from "../adapters/speech/index.ts";
import { rethrow } from "../core/domain/index.ts";
import type { Run } from "../core/kernel/index.ts";
import type { ToolCall } from "../core/ports/agent.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { createFiles, settings as fileSettings, Store } from "../features/chat/files/index.ts";
import {
  createVocabulary,
  createVoice,
  settings as voiceSettings,
} from "../features/chat/voice/index.ts";
import type { Core } from "./core.ts";

export const settings = { ...fileSettings, ...speechSettings, ...voiceSettings };

async function isGuarded({ runs }: Core, run: Run, path: string): Promise<boolean> {
  const about = { id: "", input: { file_path: path }, summary: path, detail: path };
  const call: ToolCall = { ...about, tool: "Read", kind: "read", paths: [path] };
  const guardings = await runs.hooks.guard.failing(rethrow).gather(run, call);
  return guardings.some((guarding) => guarding && guarding.decision !== "allow");
}

export function wire(core: Core): Feature[] {
  const { home, kernel, people, runner, channel, holdsSecret, mask, log } = core;
  const values = readSettings(settings, core.environment);
  const store = new Store(join(home.state, "files"));
  const shared = { kernel, store, channel, mask, log };
  const { conversations, childEnvironment: env } = core;
  const list = async (name: string): Promise<unknown> =>
    core.base.actions.find("socket", name) ? core.request(name) : [];
  return [
    createVoice({
      ...shared,
      conversations,
      speech: createSpeech({ settings: values, home, env, log }),
      vocabulary: createVocabulary({ list, workspace: home.workspace, env }),
      route: (work, context) => core.chat.hooks.route.failing(rethrow).fold(work, context),
      pauseMs: values.SPEECH_PAUSE,
    }),
    createFiles({
      ...shared,
      home,
      people,
      runner,
      holdsSecret,
      keepMs: values.SPOTTER_KEEP_FILES,
      isGuarded: (run, path) => isGuarded(core, run, path),
    }),
  ];
}
