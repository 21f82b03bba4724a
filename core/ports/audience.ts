// Who may be shown what. Whatever shows stored text to a chat or to an agent asks here, and an
// audience that is not known counts as the widest.

import type { ChatContext } from "../domain/action.ts";
import { type Address, chatOf, type Work } from "../kernel/index.ts";

/** Who asks, and who will read the result. A run is one. */
export type Reader = Pick<Work, "trust" | "actor" | "audience" | "to">;

export const OWNER_IN_PERSON: Reader = { trust: "owner", audience: "owner" };

export function readerOf({ person, audience, at }: ChatContext): Reader {
  return { trust: person.role, actor: person.account, audience, to: at };
}

/** Whether more people read the result than the owner or whoever asked. */
export function isPublic({ audience = "others" }: Pick<Reader, "audience">): boolean {
  return audience === "others";
}

/** Whether the reader may know the owner's memory, to-dos, secrets and other conversations. */
export function seesPrivate({ trust, audience }: Reader): boolean {
  return trust === "owner" && audience === "owner";
}

/** Whether something that went to these chats may be shown again where the reader is. */
export function fitsAudience(reader: Reader, to: Address | Address[] | undefined): boolean {
  if (!isPublic(reader)) return true;
  const here = reader.to && chatOf(reader.to);
  return [to ?? []].flat().some((it) => chatOf(it) === here);
}

/** An owner sees everyone's work and others their own, and a group only what was done in it. */
export function maySee(reader: Reader, { actor, to }: Pick<Work, "actor" | "to">): boolean {
  const isTheirs = reader.trust === "owner" || (actor !== undefined && actor === reader.actor);
  return isTheirs && fitsAudience(reader, to);
}
