// Reads what was written in direct chats, channels and threads while the bot was away.
import {
  type APIChannel,
  type APIMessage,
  type APIThreadChannel,
  type RESTGetAPIChannelUsersThreadsArchivedResult as Archive,
  ChannelType,
  RESTJSONErrorCodes as Codes,
  type RESTAPIPartialCurrentUserGuild,
  type RESTGetAPIGuildThreadsResult,
  Routes,
} from "discord-api-types/v10";
import { WordedError } from "../../../core/ports/reason.ts";
import { type History, MOST_MISSED, type Reading } from "../catch-up.ts";
import { CallFailure } from "../failure.ts";
import { because } from "../wording.ts";
import type { Api } from "./api.ts";
import { positionAt, type Reader, readMessage, timeOf } from "./incoming.ts";

const PAGE = 100;
/** A server's list includes the channels that the bot may not see. */
const HIDDEN: unknown[] = [Codes.MissingAccess, Codes.MissingPermissions, Codes.UnknownChannel];
/** These hold only threads, and their last "message" is the newest thread. */
const FORUMS = [ChannelType.GuildForum, ChannelType.GuildMedia];
const WITH_THREADS = [ChannelType.GuildText, ChannelType.GuildAnnouncement, ...FORUMS];
/** Channels whose archives are listed side by side. */
const AT_ONCE = 8;

export function noteThread(channel: APIChannel, { parents }: Reader): void {
  if ("thread_metadata" in channel && channel.parent_id) parents.set(channel.id, channel.parent_id);
}

export function createHistory(api: Api, reader: Reader, allowedUsers: string[]): History {
  async function readChannel(id: string, direct: boolean, reading: Reading): Promise<void> {
    let after = String(reading.since);
    for (let count = 0; count < MOST_MISSED; count += PAGE) {
      const query = new URLSearchParams({ after, limit: String(PAGE) });
      const newestFirst = await reading
        .patiently(() => api.call<APIMessage[]>("get", Routes.channelMessages(id), { query }))
        .catch((error) => {
          if (error instanceof CallFailure && HIDDEN.includes(error.code)) return [];
          throw error;
        });
      for (const it of newestFirst) {
        reading.found({ position: BigInt(it.id), incoming: readMessage(it, direct, reader) });
      }
      if (newestFirst.length < PAGE) return;
      after = newestFirst[0]?.id ?? after;
    }
    throw new WordedError(because((say) => say.tooManyMissed(MOST_MISSED)));
  }

  /** Public threads are listed by when they were archived, and private ones by id, latest first. */
  async function archivedIn(
    id: string,
    isPublic: boolean,
    reading: Reading,
  ): Promise<APIChannel[]> {
    const route = isPublic
      ? Routes.channelThreads(id, "public")
      : Routes.channelJoinedArchivedThreads(id);
    const all: APIThreadChannel[] = [];
    const query = new URLSearchParams({ limit: String(PAGE) });
    for (;;) {
      const page = await reading
        .patiently(() => api.call<Archive>("get", route, { query }))
        .catch((error) => {
          if (!(error instanceof CallFailure && HIDDEN.includes(error.code))) throw error;
        });
      all.push(...((page?.threads ?? []) as APIThreadChannel[]));
      const last = all.at(-1);
      const before = isPublic ? last?.thread_metadata?.archive_timestamp : last?.id;
      if (!page?.has_more || !before || before === query.get("before")) return all;
      if (isPublic && Date.parse(before) < timeOf(reading.since)) return all;
      query.set("before", before);
    }
  }

  async function readServer(id: string, reading: Reading): Promise<void> {
    const { since, patiently, within } = reading;
    const channels = await patiently(() => api.call<APIChannel[]>("get", Routes.guildChannels(id)));
    const { threads } = await patiently(() =>
      api.call<RESTGetAPIGuildThreadsResult>("get", Routes.guildActiveThreads(id)),
    );
    // A thread is archived after as little as an hour's quiet, with what was written in it.
    const parents = channels.filter(({ type }) => WITH_THREADS.includes(type));
    const list = ({ id, type }: APIChannel): Promise<void> =>
      within(undefined, async () => {
        threads.push(...(await archivedIn(id, true, reading)));
        if (type === ChannelType.GuildText) threads.push(...(await archivedIn(id, false, reading)));
      });
    while (parents.length > 0) await Promise.all(parents.splice(0, AT_ONCE).map(list));
    for (const channel of [...channels, ...threads]) {
      noteThread(channel, reader);
      const last = "last_message_id" in channel ? channel.last_message_id : undefined;
      if (BigInt(last ?? 0) <= since || FORUMS.includes(channel.type)) continue;
      // Trouble with a channel is told to the owner, and not to all who are in it.
      await within(undefined, () => readChannel(channel.id, false, reading));
    }
  }

  return {
    positionAt,
    timeOf,
    async read(reading) {
      const { patiently, within } = reading;
      for (const chat of new Set([...allowedUsers, ...api.directChats.entries.keys()])) {
        const at = { channel: "discord", chat };
        await within(at, async () => {
          const id = await patiently(() => api.channelOf(at)).catch((error) => {
            // Someone whom Discord does not let the bot reach cannot have written to it.
            if (!(error instanceof CallFailure && error.kind === "final")) throw error;
          });
          if (id) await readChannel(id, true, reading);
        });
      }
      const servers = await patiently(() =>
        api.call<RESTAPIPartialCurrentUserGuild[]>("get", Routes.userGuilds()),
      );
      for (const { id } of servers) await within(undefined, () => readServer(id, reading));
    },
  };
}
