// The Slack channel, put together. Opening it makes no call, so it also opens while offline.
import { WebClient } from "@slack/web-api";
import type { Channel, CheckOptions, IncomingMessage } from "../../../core/ports/channel.ts";
import type { Check } from "../../../core/ports/check.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { reasonIn, WordedError } from "../../../core/ports/reason.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { translated } from "../../../core/ports/wording.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import { createCursor, Recent } from "../catch-up.ts";
import { CallFailure } from "../failure.ts";
import { type Listener, stayConnected } from "../line.ts";
import { fetchAttachment } from "../request.ts";
import { type Account, type Api, clientOptions, connect, failureOf } from "./api.ts";
import { hold } from "./connection.ts";
import { createHistory } from "./history.ts";
import { attachmentsOf, type Reader, wordsOf } from "./incoming.ts";
import { manifest } from "./manifest.ts";
import { createPresence } from "./presence.ts";
import { createSender, UPLOAD_BYTES } from "./sending.ts";
import { service, settings } from "./settings.ts";
import { because, wording } from "./wording.ts";

const REACTIONS = { received: "eyes", taken: "ok_hand" };
const MOST_THREADS = 40;

export async function openSlack(environment: Environment, log: Log): Promise<Channel> {
  const values = readSettings(settings, environment);
  const { SLACK_BOT_TOKEN: botToken = "", SLACK_APP_TOKEN: appToken = "" } = values;
  const root = values.SLACK_API_ROOT;
  const agent = await proxyAgentFor(root, values.SLACK_PROXY, environment);
  const account = { botToken, appToken, root, agent };
  const api = connect(account);
  const reader: Reader = { bot: "", threads: new Recent("threads", MOST_THREADS) };
  const names = new Map<string, string>();
  let listener: Listener | undefined;

  function ignore(error: unknown): undefined {
    log.debug("Slack refused a call that can be spared.", { reason: reasonOf(error) });
  }

  async function nameOf(id: string): Promise<string> {
    if (!names.has(id)) {
      const { user } = (await api.call((it) => it.users.info({ user: id })).catch(ignore)) ?? {};
      if (user) names.set(id, user.profile?.display_name || user.real_name || id);
    }
    return names.get(id) ?? id;
  }

  async function quoteOf({ at, quoted }: IncomingMessage): Promise<IncomingMessage["quoted"]> {
    if (!quoted || !at.thread) return quoted;
    const query = { channel: await api.conversationOf(at.chat), ts: quoted.id, limit: 1 };
    const page = await api
      .call((it) => it.conversations.replies(query))
      .catch((error) => (error.kind === "passing" ? Promise.reject(error) : ignore(error)));
    const [first] = page?.messages ?? [];
    if (!first) return quoted;
    return { ...quoted, text: wordsOf(first.text), attachments: attachmentsOf(first) };
  }

  return {
    name: "slack",
    buttons: true,
    commandNote: translated(wording, "commandNote"),
    uploadBytes: UPLOAD_BYTES,
    ...createSender(api),

    start(host) {
      reader.threads.keepIn(host.remembered);
      const presence = createPresence(host.remembered);
      const cursor = createCursor(host, createHistory(api, reader, presence), log);
      const parts = { account, api, reader, cursor, presence, log };
      listener = stayConnected(service, host, (line) => hold(line, parts));
    },
    stop: async () => listener?.stop(),
    directChat: (user) => ({ channel: "slack", chat: user }),
    // The whole workspace has about 50 edits a minute.
    livePause: (writes) => Math.min(2000 + writes * 100, 6000),

    remove: ({ chat }, ts) =>
      api
        .conversationOf(chat)
        .then((channel) => api.call((it) => it.chat.delete({ channel, ts })))
        .then(() => undefined, ignore),

    async mark({ chat }, timestamp, stage) {
      if (!timestamp) return;
      const name = REACTIONS[stage];
      await api
        .conversationOf(chat)
        .then((channel) => api.call((it) => it.reactions.add({ channel, timestamp, name })))
        .catch(ignore);
    },

    async expand(message) {
      const [name, quoted] = await Promise.all([nameOf(message.from.id), quoteOf(message)]);
      return { ...message, from: { ...message.from, name }, quoted };
    },

    async download({ reference }) {
      const { file } = await api.call((it) => it.files.info({ file: reference }));
      const url = file?.url_private_download ?? file?.url_private ?? "";
      // The request carries the token, and an external file's address is anyone's.
      const { origin } = URL.canParse(url) ? new URL(url) : { origin: "" };
      if (
        !/^https:\/\/[\w.-]+\.slack(-gov)?\.com$/.test(origin) &&
        origin !== new URL(root).origin
      ) {
        throw new WordedError(because((say) => say.notHosted));
      }
      return (await fetchAttachment(url, agent, { authorization: `Bearer ${botToken}` })).body;
    },

    check: (options) => check(account, api, options),
  };
}

/** Never connects: Slack would hand that connection some of a running gateway's messages. */
async function check(account: Account, api: Api, options: CheckOptions = {}): Promise<Check[]> {
  const { language = "en" } = options;
  const words = wording[language];
  const name = "Slack";
  try {
    const { user = "", team = "", response_metadata } = await api.call((it) => it.auth.test());
    await new WebClient(account.appToken, clientOptions(account)).apps.connections
      .open()
      .catch((error) => Promise.reject(failureOf(error, "SLACK_APP_TOKEN")));
    const bot: Check = { name, state: "ok", detail: words.signedIn(user, team) };
    const granted = response_metadata?.scopes;
    const missing = manifest.oauth_config.scopes.bot.filter(
      (it) => granted?.includes(it) === false,
    );
    if (missing.length === 0) return [bot];
    const detail = words.lacksScopes(missing.join(", "));
    return [bot, { name: "Slack scopes", state: "failed", detail, fix: words.addScopes }];
  } catch (error) {
    if (!(error instanceof CallFailure)) throw error;
    return [{ name, state: "failed", detail: reasonIn(error, language) }];
  }
}
