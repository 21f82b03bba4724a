// Events carry no names. One is looked up after a person's first message, and then remembered.
import type { Sender } from "../../../core/ports/channel.ts";
import type { Api } from "./api.ts";
import type { Memory } from "./memory.ts";

/** The message waits for it, and can do without. */
const TIMEOUT_MS = 2000;

export function createNaming(api: Api, memory: Memory): (id: string) => Promise<Sender> {
  const tried = new Set<string>();
  return async (id) => {
    if (memory.sender(id).name === id && !tried.has(id)) {
      tried.add(id);
      const found = await api
        .call<{ user?: { name?: string } }>(`GET contact/v3/users/${id}`, { timeoutMs: TIMEOUT_MS })
        .catch(() => undefined); // The scope is optional: the open id serves as the name.
      if (found?.user?.name) memory.name(id, found.user.name);
    }
    return memory.sender(id);
  };
}
