// Telegram's command menu takes 100 names of a-z, 0-9 and _. Other names get a stand-in, which is
// turned back when it is used, also if the message was sent while the gateway was down.
import type { BotCommand } from "telegraf/types";
import type { ChannelHost, MenuEntry } from "../../../core/ports/channel.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { clip } from "../width.ts";

const VALID = /^[a-z0-9_]{1,32}$/;
const MOST_ENTRIES = 100;
/** Long menus have been refused as BOT_COMMANDS_TOO_MUCH for their total size. */
const MOST_CHARACTERS = 5000;

export interface Menu {
  /** Takes the entries, most important first, and gives what Telegram is to show. */
  set(entries: MenuEntry[]): BotCommand[];
  /** The real name behind a command, if it is one of ours. */
  nameOf(command: string): string | undefined;
  keepIn(remembered: ChannelHost["remembered"]): void;
}

export function createMenu(): Menu {
  let names: Map<string, string> | undefined;
  let store: ChannelHost["remembered"] | undefined;

  function save(): void {
    const pairs = [...(names ?? [])];
    if (JSON.stringify(store?.get("menu")) !== JSON.stringify(pairs)) store?.set("menu", pairs);
  }

  return {
    set(entries) {
      const unique = [...new Map(entries.map((entry) => [entry.name, entry])).values()];
      const taken = new Set(unique.map(({ name }) => name));
      const all = unique.map((entry) => ({ ...entry, command: standIn(entry.name, taken) }));
      names = new Map(all.map(({ command, name }) => [command, name]));
      save();
      const shown = all.slice(0, MOST_ENTRIES);
      const size = (room: number): number =>
        shown.reduce(
          (sum, it) => sum + it.command.length + Math.min(it.description.length, room),
          0,
        );
      const room = [256, 128, 64, 40, 24].find((it) => size(it) <= MOST_CHARACTERS) ?? 16;
      return shown.map(({ command, name, description }) => ({
        command,
        description: clip(description.replace(/\s+/g, " ").trim() || name, room),
      }));
    },
    nameOf: (command) => names?.get(command.toLowerCase()),
    keepIn(remembered) {
      store = remembered;
      if (names) save();
      else names = new Map((remembered.get("menu") ?? []) as [string, string][]);
    },
  };
}

function standIn(name: string, taken: Set<string>): string {
  if (VALID.test(name)) return name;
  const plain = name.toLowerCase().replace(/[^a-z0-9]+/g, "_");
  const usable = VALID.test(plain) && plain !== "_" && !taken.has(plain);
  const command = usable ? plain : `${plain.slice(0, 25).replace(/_$/, "")}_${sha256(name, 6)}`;
  taken.add(command);
  return command;
}
