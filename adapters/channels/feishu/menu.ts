// The commands that Feishu offers when a person types "/". Each costs one of the month's API calls,
// so only changes are sent. Commands that the app's owner made are left alone.
import type { MenuEntry } from "../../../core/ports/channel.ts";
import { clip } from "../width.ts";
import type { Api } from "./api.ts";
import type { Memory } from "./memory.ts";

interface Listed {
  command_id: string;
  command: string;
  description?: { default_value?: string };
}

const ROUTE = "application/v7/app_slash_commands";
const MOST_COMMANDS = 100;
const DESCRIPTION_LENGTH = 100;
const VALID = /^[\w-]{1,32}$/;

/** Rejects with a FeishuError. What was done until then is remembered. */
export async function publishMenu(api: Api, memory: Memory, entries: MenuEntry[]): Promise<void> {
  const describe = ({ name, description }: MenuEntry): string =>
    clip(description.replace(/\s+/g, " ").trim() || name, DESCRIPTION_LENGTH).toWellFormed();
  const valid = entries.filter(({ name }) => VALID.test(name)).slice(0, MOST_COMMANDS);
  const wanted = new Map(valid.map((entry) => [entry.name, describe(entry)]));
  const published = JSON.stringify([...wanted]);
  if (memory.menu.published === published) return;
  const { items = [] } = await api.call<{ items?: Listed[] }>(`GET ${ROUTE}`);
  const ours = new Set(memory.menu.names);
  const listed = new Map(items.map((item) => [item.command, item]));
  try {
    for (const { command, command_id: id } of items) {
      if (!ours.has(command) || wanted.has(command)) continue;
      await api.call(`DELETE ${ROUTE}/${id}`);
      listed.delete(command);
      ours.delete(command);
    }
    let room = MOST_COMMANDS - listed.size;
    for (const [command, default_value] of wanted) {
      const [item, description] = [listed.get(command), { default_value }];
      if (!item && room-- > 0) {
        ours.add(command);
        await api.call(`POST ${ROUTE}`, { body: { command, description } });
      } else if (item && ours.has(command) && item.description?.default_value !== default_value) {
        await api.call(`PATCH ${ROUTE}/${item.command_id}`, { body: { description } });
      }
    }
    memory.menu = { names: [...ours], published };
  } catch (error) {
    memory.menu = { names: [...ours] };
    throw error;
  }
}
