// The app that Spotter needs, in the form from which Slack creates one.
import type { AppsManifestCreateArguments } from "@slack/web-api";

export const manifest = {
  display_information: { name: "Spotter" },
  features: {
    bot_user: { display_name: "Spotter" },
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    slash_commands: [{ command: "/spotter", description: "Run a command", usage_hint: "help" }],
  },
  oauth_config: {
    scopes: {
      bot: [
        "app_mentions:read",
        "channels:history",
        "channels:read",
        "chat:write",
        "chat:write.public",
        "commands",
        "files:read",
        "files:write",
        "groups:history",
        "groups:read",
        "im:history",
        "im:read",
        "im:write",
        "mpim:history",
        "mpim:read",
        "reactions:write",
        "users:read",
      ],
    },
  },
  settings: {
    socket_mode_enabled: true,
    interactivity: { is_enabled: true },
    event_subscriptions: {
      bot_events: [
        "app_mention",
        "message.channels",
        "message.groups",
        "message.im",
        "message.mpim",
      ],
    },
  },
} satisfies AppsManifestCreateArguments["manifest"];

const json = encodeURIComponent(JSON.stringify(manifest));
export const creationLink = `https://api.slack.com/apps?new_app=1&manifest_json=${json}`;
