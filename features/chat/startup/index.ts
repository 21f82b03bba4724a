// What a start has to say: the pairing code to the terminal, and to the owner whatever is amiss.

import type { Language } from "../../../core/kernel/index.ts";
import { type Reason, reasonIn } from "../../../core/ports/reason.ts";
import { code, fence, type Wording } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import type { Pairing } from "../people/pairing.ts";

export interface Troubles {
  /** Why the settings in force are not those in `.env`. */
  warning: Reason | undefined;
  misspelt: { name: string; meant?: string }[];
  takenPort: number | undefined;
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

/** Gives the function that says it. */
export function addStartup(base: ChatBase, pairing: Pairing, found: () => Troubles): () => void {
  const { kernel, people, channels } = base;

  function troubles(language: Language): string[] {
    const { warning, misspelt, takenPort: port } = found();
    const words = wording[language];
    const names = misspelt.map(({ name, meant }) =>
      words.misspelt(code(name), meant && code(meant)),
    );
    const settings = warning && words.settings(reasonIn(warning, language));
    return [settings, ...names, port && words.port(port)].filter((it) => typeof it === "string");
  }

  base.status.add("startup", troubles, "last");
  return () => {
    const hasService = channels.lines().some(({ channel }) => !channel.local && !channel.sendOnly);
    const pairingCode = hasService && pairing.pairingCode();
    if (pairingCode)
      process.stdout.write(`To become the owner, send the bot this code: ${pairingCode}\n`);
    const told = kernel.records<string>("startup");
    const text = troubles(people.ownerLanguage()).join("\n\n");
    // A misspelt token leaves no chat to say this in.
    if (text && !hasService) process.stderr.write(`${text}\n`);
    kernel.transaction(() => {
      if (text && text !== told.get("troubles"))
        kernel.outbox.post({ to: people.ownerChat(), message: { text } });
      told.set("troubles", text);
      const key = `start:${kernel.now()}:${process.pid}`;
      kernel.events.record({ source: "spotter", key, type: "spotter.started", trust: "owner" });
    });
  };
}
