import type { ChannelPlugin } from "../../core/ports/channel.ts";
import { desktop } from "./desktop/index.ts";
import { dingtalk } from "./dingtalk/index.ts";
import { discord } from "./discord/index.ts";
import { feishu } from "./feishu/index.ts";
import { slack } from "./slack/index.ts";
import { telegram } from "./telegram/index.ts";
import { wecom } from "./wecom/index.ts";

/** Results go to the owner on the first of these that has one. */
export const channelPlugins: ChannelPlugin[] = [
  telegram,
  feishu,
  dingtalk,
  wecom,
  slack,
  discord,
  desktop,
];

export const chatApps: ChannelPlugin[] = channelPlugins.filter(({ title }) => title);
