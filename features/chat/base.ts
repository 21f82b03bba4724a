import type { Base } from "../../core/domain/index.ts";
import type { InFlight } from "../../core/ports/in-flight.ts";
import type { Runs } from "../runs/index.ts";
import type { Channels } from "./channels/index.ts";
import type { ChatHooks } from "./hooks.ts";
import type { StoredConversations } from "./people/conversations.ts";
import type { StoredPeople } from "./people/people.ts";

/** What each part of chat is handed. */
export interface ChatBase extends Base {
  people: StoredPeople;
  conversations: StoredConversations;
  channels: Channels;
  hooks: ChatHooks;
  runs: Runs;
  inFlight: InFlight;
}
