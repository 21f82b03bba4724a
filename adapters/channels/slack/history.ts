// Reads what was written in the app's conversations, and in their threads, while it was away.
import type { ConversationsHistoryResponse as Page } from "@slack/web-api";
import { type Reason, WordedError } from "../../../core/ports/reason.ts";
import { type History, MOST_MISSED, type Reading } from "../catch-up.ts";
import { CallFailure } from "../failure.ts";
import { because as common } from "../wording.ts";
import type { Api } from "./api.ts";
import { addressOf, positionOf, type Reader, readMessage } from "./incoming.ts";
import type { Presence } from "./presence.ts";
import { because } from "./wording.ts";

const PAGE = 200;
/** The most that conversations.history gives at once. */
const LONG_PAGE = 999;
/** How far back in a chat its threads are looked for. */
const MOST_SEARCHED = 4000;
const TYPES = "im,mpim,public_channel,private_channel";

export function createHistory(api: Api, reader: Reader, presence: Presence): History {
  async function readConversation(
    channel: string,
    reading: Reading,
    wasAway: boolean,
  ): Promise<void> {
    const { since, found, patiently } = reading;
    /** Threads that have new replies, or that the bot was in and the pages do not reach. */
    const threads = new Set<string>();
    for (const place of reader.threads.entries.keys()) {
      if (place.startsWith(`${channel} `)) threads.add(place.slice(channel.length + 1));
    }

    let trouble: Reason | undefined;

    async function readPages(fetch: (cursor?: string) => Promise<Page>, thread?: string) {
      let cursor: string | undefined;
      let [seen, missed] = [0, 0];
      do {
        const { messages = [], response_metadata } = await patiently(() => fetch(cursor));
        for (const message of messages) {
          const { ts = "0", latest_reply } = message;
          if (positionOf(ts) > since && ++missed <= MOST_MISSED)
            found(readMessage(channel, message, reader));
          if (!thread) threads[positionOf(latest_reply) > since ? "add" : "delete"](ts);
        }
        seen += messages.length;
        cursor = response_metadata?.next_cursor;
      } while (cursor && missed <= MOST_MISSED && seen < MOST_SEARCHED);
      if (missed > MOST_MISSED) trouble = common((say) => say.tooManyMissed(MOST_MISSED));
      else if (cursor && wasAway) trouble ??= because((say) => say.oldThreads(MOST_SEARCHED));
    }

    // With no `oldest`, because only a thread's first message shows that it has new replies.
    await readPages((cursor) =>
      api.call((it) => it.conversations.history({ channel, limit: LONG_PAGE, cursor })),
    );
    const oldest = String(since).replace(/\d{6}$/, ".$&");
    for (const ts of threads) {
      const replies = (cursor?: string): Promise<unknown> =>
        api.call((it) => it.conversations.replies({ channel, ts, oldest, limit: PAGE, cursor }));
      await readPages((cursor) => replies(cursor) as Promise<Page>, ts).catch((error) => {
        if (!(error instanceof CallFailure && error.code === "thread_not_found")) throw error;
      });
    }
    if (trouble) throw new WordedError(trouble);
  }

  return {
    positionAt: (time) => BigInt(time) * 1000n,
    timeOf: (position) => Number(position / 1000n),
    async read(reading) {
      const wasAway = presence.wasAway();
      let cursor: string | undefined;
      do {
        const query = { types: TYPES, exclude_archived: true, limit: PAGE, cursor };
        const page = await reading.patiently(() => api.call((it) => it.users.conversations(query)));
        for (const { id = "", user = "" } of page.channels ?? []) {
          if (user === "USLACKBOT") continue;
          // Trouble with a channel is told to the owner, and not to all who are in it.
          const at = user ? addressOf(id, user) : undefined;
          await reading.within(at, () => readConversation(id, reading, wasAway));
        }
        cursor = page.response_metadata?.next_cursor;
      } while (cursor);
    },
  };
}
