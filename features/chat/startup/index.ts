// What a start has to say: the pairing code to the terminal, and to the owner whatever is amiss.

import type { Kernel, Language } from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import { type Reason, reasonIn } from "../../../core/ports/reason.ts";
import { code, fence, type Wording } from "../../../core/ports/wording.ts";
import type { Channels } from "../channels/index.ts";
import type { Pairing, StoredPeople } from "../people/index.ts";

export { type Present, readPresent } from "./carry.ts";
export { createRestored, settleRestored } from "./restored.ts";

interface Needs {
  kernel: Kernel;
  roster: StoredPeople;
  door: Pairing;
  channels: Channels;
  /** Why the settings in force are not those in `.env`. */
  warning: Reason | undefined;
  misspelt: { name: string; meant?: string }[];
  takenPort(): number | undefined;
}

const en = {
  settings: (warning: string) => `⚠️ **.env has a mistake.**\n${fence(warning)}`,
  misspelt: (name: string, meant?: string) =>
    `⚠️ ${name} is no setting of Spotter's, and has no effect.${meant ? ` Did you mean ${meant}?` : ""}`,
  port: (port: number) =>
    `⚠️ Port ${port} is taken, so the console and webhooks are off. Free it, or set SPOTTER_PORT to another.`,
};
const wording: Wording<typeof en> = {
  en,
  zh: {
    settings: (warning) => `⚠️ **.env 有误。**改好后请发 /restart plain。\n${fence(warning)}`,
    misspelt: (name, meant) =>
      `⚠️ Spotter 没有 ${name} 这项设置，它不起作用。${meant ? `是想写 ${meant} 吗？` : ""}`,
    port: (port) =>
      `⚠️ 端口 ${port} 已被占用，控制台和 webhook 不可用。请释放它，或修改 SPOTTER_PORT。`,
  },
};

export function createStartup({
  kernel,
  roster,
  door,
  channels,
  warning,
  misspelt,
  takenPort,
}: Needs): Feature {
  function troubles(language: Language): string[] {
    const port = takenPort();
    const words = wording[language];
    const names = misspelt.map(({ name, meant }) =>
      words.misspelt(code(name), meant && code(meant)),
    );
    const settings = warning && words.settings(reasonIn(warning, language));
    return [settings, ...names, port && words.port(port)].filter((it) => typeof it === "string");
  }

  return {
    name: "startup",
    status: troubles,
    start(): void {
      const hasService = channels
        .lines()
        .some(({ channel }) => !channel.local && !channel.sendOnly);
      const pairing = hasService && door.pairingCode();
      if (pairing)
        process.stdout.write(`To become the owner, send the bot this code: ${pairing}\n`);
      const told = kernel.records<string>("startup");
      const text = troubles(roster.ownerLanguage()).join("\n\n");
      // A misspelt token leaves no chat to say this in.
      if (text && !hasService) process.stderr.write(`${text}\n`);
      kernel.transaction(() => {
        if (text && text !== told.get("troubles"))
          kernel.outbox.post({ to: roster.ownerChat(), message: { text } });
        told.set("troubles", text);
        const key = `start:${kernel.now()}:${process.pid}`;
        kernel.events.record({ source: "spotter", key, type: "spotter.started", trust: "owner" });
      });
    },
  };
}
