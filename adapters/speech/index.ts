// Nothing of speech is loaded before the first recording.
import type { Speech } from "../../core/ports/speech.ts";
import type { Chain, SpeechNeeds } from "./chain.ts";

export { settings } from "./settings.ts";

export function createSpeech(needs: SpeechNeeds): Speech {
  const { SPEECH_URL, SPEECH_REPLY_COMMAND } = needs.settings;
  let chain: Chain | undefined;
  async function load(): Promise<Chain> {
    const module = await import("./chain.ts");
    chain ??= new module.Chain(needs);
    return chain;
  }
  const speak: Speech["speak"] = async (text) => (await load()).speak(text);
  return {
    hear: async (recording, hints) => (await load()).hear(recording, hints),
    speak: SPEECH_URL || SPEECH_REPLY_COMMAND ? speak : undefined,
    close: () => chain?.close(),
  };
}
