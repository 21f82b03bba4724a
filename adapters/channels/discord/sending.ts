// Sending and editing. A part's nonce lets Discord drop a repeat that comes within a few minutes.
import { createHash } from "node:crypto";
import {
  type APIMessage,
  MessageFlags,
  type RESTPatchAPIChannelMessageJSONBody,
  type RESTPostAPIChannelMessageJSONBody,
  Routes,
} from "discord-api-types/v10";
import type { Channel } from "../../../core/ports/channel.ts";
import { deliver } from "../failure.ts";
import { MEGABYTE, readUpload } from "../upload.ts";
import { because } from "../wording.ts";
import type { Api } from "./api.ts";
import { service } from "./settings.ts";

export const UPLOAD_BYTES = 10 * MEGABYTE;

/** It brings the Markdown parser, for which the connection should not wait. */
const layout = (): Promise<typeof import("./layout.ts")> => import("./layout.ts");

export function createSender(api: Api): Required<Pick<Channel, "split" | "send" | "edit">> {
  return {
    split: async (message) => (await layout()).split(message),

    async send(to, part, { key, replyTo, silent, live }) {
      const { contentOf, componentsOf } = await layout();
      const data = part.file && (await readUpload(part.file, service, UPLOAD_BYTES));
      if (data && "ok" in data) return data;
      const files = data && part.file ? [{ name: part.file.name, data }] : undefined;
      return deliver(async (isPlain) => {
        const body: RESTPostAPIChannelMessageJSONBody = {
          content: files ? undefined : contentOf(part, isPlain),
          components: componentsOf(part),
          // No text pings. In a server, the person who asked would not otherwise hear of the answer.
          allowed_mentions: {
            parse: [],
            replied_user: to.chat.startsWith("#") && !silent && !live,
          },
          flags: MessageFlags.SuppressEmbeds | (silent ? MessageFlags.SuppressNotifications : 0),
          message_reference:
            replyTo && !isPlain ? { message_id: replyTo, fail_if_not_exists: false } : undefined,
          nonce: createHash("sha256").update(key).digest("base64url").slice(0, 25),
          // A run's live messages share one key, and the one before may have been removed.
          enforce_nonce: !live,
        };
        const route = Routes.channelMessages(await api.channelOf(to));
        return (await api.call<APIMessage>("post", route, { body, files })).id;
      });
    },

    async edit(to, id, part) {
      if (part.file) return { ok: false, retry: false, ...because((say) => say.editWithFile) };
      const { contentOf, componentsOf } = await layout();
      return deliver(async (isPlain) => {
        const body: RESTPatchAPIChannelMessageJSONBody = {
          content: contentOf(part, isPlain),
          components: componentsOf(part),
          // An edit does not keep those of the message.
          allowed_mentions: { parse: [] },
        };
        await api.call("patch", Routes.channelMessage(await api.channelOf(to), id), { body });
        return id;
      });
    },
  };
}
