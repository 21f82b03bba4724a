// Sending and editing. Slack has no idempotency key: when the outcome is unknown, the outbox decides.
import type { Channel } from "../../../core/ports/channel.ts";
import { deliver } from "../failure.ts";
import { createPacer } from "../pacing.ts";
import { MEGABYTE, readUpload } from "../upload.ts";
import { because } from "../wording.ts";
import type { Api } from "./api.ts";
import { service } from "./settings.ts";

/** Slack takes 1 GB, but a file is held in memory while it is sent. */
export const UPLOAD_BYTES = 100 * MEGABYTE;
/** Slack would otherwise turn `@name` in a notification's text into a mention. */
const UNPARSED = { parse: "none", link_names: false } as const;
/** Slack would otherwise fetch every address that an agent writes. */
const NO_PREVIEW = { unfurl_links: false, unfurl_media: false };

/** It brings the Markdown parser, for which the connection should not wait. */
const layout = (): Promise<typeof import("./layout.ts")> => import("./layout.ts");

export function createSender(api: Api): Required<Pick<Channel, "split" | "send" | "edit">> {
  const pacer = createPacer({
    chat: () => ({ every: 1000, burst: 8 }),
    overall: { every: 200, burst: 30 },
  });

  async function paced(
    chat: string,
    live: boolean | undefined,
    write: (channel: string, isPlain: boolean) => Promise<string | undefined>,
  ): ReturnType<Channel["send"]> {
    const refused = await pacer.turn(chat, live);
    if (refused) return refused;
    const sent = await deliver(
      async (isPlain) => (await write(await api.conversationOf(chat), isPlain)) ?? "",
    );
    if (!sent.ok && sent.waitMs) pacer.pause(chat, sent.waitMs);
    return sent;
  }

  return {
    split: async (message) => (await layout()).split(message),

    async send({ chat, thread }, part, { live }) {
      const { contentOf } = await layout();
      const file = part.file && (await readUpload(part.file, service, UPLOAD_BYTES));
      if (file && "ok" in file) return file;
      return paced(chat, live, async (channel, isPlain) => {
        if (!file) {
          const message = { ...contentOf(part, isPlain), ...UNPARSED, ...NO_PREVIEW };
          const place = { channel, thread_ts: thread };
          return (await api.call((it) => it.chat.postMessage({ ...place, ...message }))).ts;
        }
        const upload = { file, filename: part.file?.name, channel_id: channel };
        const { files } = await api.upload((it) =>
          it.filesUploadV2(thread ? { ...upload, thread_ts: thread } : upload),
        );
        return files[0]?.files?.[0]?.id;
      });
    },

    async edit({ chat }, ts, part, options) {
      if (part.file) return { ok: false, retry: false, ...because((say) => say.editWithFile) };
      const { contentOf } = await layout();
      return paced(chat, options?.live, async (channel, isPlain) => {
        const message = { ...contentOf(part, isPlain), ...UNPARSED };
        return (await api.call((it) => it.chat.update({ channel, ts, ...message }))).ts;
      });
    },
  };
}
