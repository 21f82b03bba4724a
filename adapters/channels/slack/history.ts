// Reads what was written in the app's conversations, and in their threads, while it was away.
import type { ConversationsHistoryResponse as Page } from "@slack/web-api";
import { WordedError } from "../../../core/ports/reason.ts";
import { type History, MOST_MISSED, type Reading } from "../catch-up.ts";
import { CallFailure } from "../failure.ts";
import { because } from "../wording.ts";
import type { Api } from "./api.ts";
import { addressOf, positionOf, type Reader, readMessage } from "./incoming.ts";

const PAGE = 200;
const TYPES = "im,mpim,public_channel,private_channel";

export function createHistory(api: Api, reader: Reader): History {
  async function readConversation(channel: string, reading: Reading): Promise<void> {
    const { since, found, patiently } = reading;
    /** Threads that have new replies, or that the bot was in and the pages do not reach. */
    const threads = new Set<string>();
    for (const place of reader.threads.entries.keys()) {
      if (place.startsWith(`${channel} `)) threads.add(place.slice(channel.length + 1));
    }

    async function readPages(fetch: (cursor?: string) => Promise<Page>, thread?: string) {
      let cursor: string | undefined;
      for (let count = 0; count < MOST_MISSED; count += PAGE) {
        const { messages = [], response_metadata } = await patiently(() => fetch(cursor));
        for (const message of messages) {
          const { ts = "0", latest_reply } = message;
          if (positionOf(ts) > since) found(readMessage(channel, message, reader));
          if (!thread) threads[positionOf(latest_reply) > since ? "add" : "delete"](ts);
        }
        cursor = response_metadata?.next_cursor;
        if (!cursor || (!thread && positionOf(messages.at(-1)?.ts) <= since)) return;
      }
      throw new WordedError(because((say) => say.tooManyMissed(MOST_MISSED)));
    }

    // With no `oldest`, because an older message shows that its thread has new replies.
    await readPages((cursor) =>
      api.call((it) => it.conversations.history({ channel, limit: PAGE, cursor })),
    );
    const oldest = String(since).replace(/\d{6}$/, ".$&");
    for (const ts of threads) {
      const replies = (cursor?: string): Promise<unknown> =>
        api.call((it) => it.conversations.replies({ channel, ts, oldest, limit: PAGE, cursor }));
      await readPages((cursor) => replies(cursor) as Promise<Page>, ts).catch((error) => {
        if (!(error instanceof CallFailure && error.code === "thread_not_found")) throw error;
      });
    }
  }

  return {
    positionAt: (time) => BigInt(time) * 1000n,
    timeOf: (position) => Number(position / 1000n),
    async read(reading) {
      let cursor: string | undefined;
      do {
        const query = { types: TYPES, exclude_archived: true, limit: PAGE, cursor };
        const page = await reading.patiently(() => api.call((it) => it.users.conversations(query)));
        for (const { id = "", user = "" } of page.channels ?? []) {
          if (user === "USLACKBOT") continue;
          // Trouble with a channel is told to the owner, and not to all who are in it.
          const at = user ? addressOf(id, user) : undefined;
          await reading.within(at, () => readConversation(id, reading));
        }
        cursor = page.response_metadata?.next_cursor;
      } while (cursor);
    },
  };
}
