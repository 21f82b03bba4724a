// What the app must be given. Registration asks for it, and `doctor` looks for it.
import type { Words } from "./wording.ts";

export const MESSAGE_EVENT = "im.message.receive_v1";
export const TAP_CALLBACK = "card.action.trigger";

const MENU_SCOPES = ["application:app_slash_command:read", "application:app_slash_command:write"];

export interface Need {
  scope: string;
  /** Other scopes that serve as well. */
  or?: string[];
  /** What does not work without it. */
  loss: keyof Words["check"]["losses"];
  optional?: boolean;
}

export const NEEDS: Need[] = [
  {
    scope: "im:message:send_as_bot",
    or: ["im:message"],
    loss: "answers",
  },
  {
    scope: "im:message",
    or: ["im:message:readonly"],
    loss: "fetching",
  },
  {
    scope: "im:message.p2p_msg:readonly",
    or: ["im:message.p2p_msg"],
    loss: "direct",
  },
  {
    scope: "im:message.group_at_msg:readonly",
    or: ["im:message.group_at_msg", "im:message.group_msg"],
    loss: "mentions",
  },
  {
    scope: "im:resource",
    or: ["im:resource:upload"],
    loss: "files",
  },
  {
    scope: "im:message.reactions:write_only",
    or: ["im:message"],
    loss: "receipts",
    optional: true,
  },
  ...MENU_SCOPES.map((scope): Need => ({ scope, loss: "menu", optional: true })),
  {
    scope: "contact:user.base:readonly",
    loss: "names",
    optional: true,
  },
  {
    scope: "im:message.group_msg",
    loss: "groupHistory",
    optional: true,
  },
  {
    scope: "speech_to_text:speech",
    loss: "speech",
    optional: true,
  },
];

/** Lets `doctor` read the app's own subscriptions. */
export const SELF_SCOPE = "application:application:self_manage";

/** What a new app asks for. Reading all of a group's talk is left for its owner to grant. */
export const FIRST_SCOPES = [
  ...NEEDS.filter(({ optional }) => !optional).map(({ scope }) => scope),
  "contact:contact.base:readonly",
  "contact:user.base:readonly",
  ...MENU_SCOPES,
  SELF_SCOPE,
];
