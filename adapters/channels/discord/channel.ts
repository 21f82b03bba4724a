// The Discord channel, put together. Opening it makes no call, so it also opens while offline.
import {
  type APIApplication,
  type APIMessage,
  ApplicationCommandOptionType,
  type GatewayDispatchPayload,
  PermissionFlagsBits as Permissions,
  type RESTPutAPIApplicationCommandsJSONBody,
  Routes,
} from "discord-api-types/v10";
import type { Channel, CheckOptions, MenuEntry } from "../../../core/ports/channel.ts";
import type { Check } from "../../../core/ports/check.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { reasonIn, WordedError } from "../../../core/ports/reason.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import { createCursor } from "../catch-up.ts";
import { type Listener, stayConnected } from "../line.ts";
import { fetchAttachment } from "../request.ts";
import { clip } from "../width.ts";
import { type Api, connect } from "./api.ts";
import { hold, readsContent } from "./connection.ts";
import { handle } from "./events.ts";
import { createHistory } from "./history.ts";
import { filesOf, type Reader } from "./incoming.ts";
import { createSender, UPLOAD_BYTES } from "./sending.ts";
import { service, settings } from "./settings.ts";
import { because, wording } from "./wording.ts";

const REACTIONS = { received: "👀", taken: "👌" };
const PERMISSIONS =
  Permissions.ViewChannel |
  Permissions.SendMessages |
  Permissions.SendMessagesInThreads |
  Permissions.ReadMessageHistory |
  Permissions.AttachFiles |
  Permissions.AddReactions;

/** A command that Discord's menu cannot hold is sent as a message when it is typed. */
function commandsOf(entries: MenuEntry[]): RESTPutAPIApplicationCommandsJSONBody {
  const valid = entries.filter(({ name }) => /^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$/u.test(name));
  return [...new Map(valid.map((it) => [it.name, it])).values()].slice(0, 100).map((it) => ({
    name: it.name,
    description: clip(it.description.trim() || it.name, 100),
    options: [{ type: ApplicationCommandOptionType.String, name: "text", description: "…" }],
  }));
}

export async function openDiscord(environment: Environment, log: Log): Promise<Channel> {
  const values = readSettings(settings, environment);
  const { DISCORD_BOT_TOKEN: token = "", DISCORD_API_ROOT: root } = values;
  const agent = await proxyAgentFor(root, values.DISCORD_PROXY, environment);
  const api = connect(token, root, agent);
  const reader: Reader = { names: new Set(), parents: new Map() };
  let menu: MenuEntry[] = [];
  let listener: Listener | undefined;
  /** A menu that Discord has not taken yet, because it could not be reached. */
  let isUnpublished = false;

  function ignore(error: unknown): undefined {
    log.debug("Discord refused a call that can be spared.", { reason: reasonOf(error) });
  }

  async function publishMenu(): Promise<void> {
    isUnpublished = false;
    try {
      const { id } = await api.call<APIApplication>("get", Routes.currentApplication());
      await api.call("put", Routes.applicationCommands(id), { body: commandsOf(menu) });
    } catch (error) {
      isUnpublished = true;
      log.warn("Discord did not take the command menu.", { reason: reasonOf(error) });
    }
  }

  return {
    name: "discord",
    buttons: true,
    uploadBytes: UPLOAD_BYTES,
    ...createSender(api),

    start(host) {
      api.directChats.keepIn(host.remembered);
      const history = createHistory(api, reader, values.DISCORD_ALLOWED_USERS);
      const cursor = createCursor(host, history, log);
      listener = stayConnected(service, host, (line) => {
        const onEvent = (event: GatewayDispatchPayload): void => {
          if (event.t === "READY" && isUnpublished) void publishMenu();
          handle(event, { api, reader, cursor, line }).catch((error) =>
            log.warn("A Discord event was not answered.", { reason: reasonOf(error) }),
          );
        };
        return hold({ token, api, agent, signal: line.signal, onEvent });
      });
    },
    stop: async () => listener?.stop(),
    directChat: (user) => ({ channel: "discord", chat: user }),
    livePause: (writes) => Math.min(1500 + writes * 100, 5000),

    remove: (to, id) =>
      api
        .channelOf(to)
        .then((channel) => api.call("delete", Routes.channelMessage(channel, id)))
        .then(() => undefined, ignore),

    async mark(at, id, stage) {
      if (!id) return;
      const emoji = encodeURIComponent(REACTIONS[stage]);
      await api
        .channelOf(at)
        .then((channel) => api.call("put", Routes.channelMessageOwnReaction(channel, id, emoji)))
        .catch(ignore);
    },

    async download({ reference }) {
      const [channel = "", id = "", file] = reference.split("/");
      const message = await api.call<APIMessage>("get", Routes.channelMessage(channel, id));
      const url = filesOf(message).find((it) => it.id === file)?.url;
      if (!url) throw new WordedError(because((say) => say.fileGone));
      return (await fetchAttachment(url, agent)).body;
    },

    setMenu(entries) {
      menu = entries;
      return publishMenu();
    },
    check: (options) => check(api, options),
  };
}

async function check(api: Api, { language = "en" }: CheckOptions = {}): Promise<Check[]> {
  const words = wording[language];
  try {
    const application = await api.call<APIApplication>("get", Routes.currentApplication());
    const servers = await api.call<unknown[]>("get", Routes.userGuilds());
    const detail = words.signedIn(application.bot?.username ?? application.name);
    const checks: Check[] = [{ name: "Discord", state: "ok", detail }];
    const warn = (name: string, found: string, fix: string): number =>
      checks.push({ name, state: "warning", detail: found, fix });
    const link = `https://discord.com/oauth2/authorize?client_id=${application.id}&scope=bot+applications.commands&permissions=${PERMISSIONS}`;
    if (servers.length === 0) warn("Discord server", words.noServer, words.invite(link));
    if (!readsContent(application)) warn("Discord intent", words.noContent, words.allowContent);
    return checks;
  } catch (error) {
    return [{ name: "Discord", state: "failed", detail: reasonIn(error, language) }];
  }
}
