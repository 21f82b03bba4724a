import {
  type Action,
  type Awaitable,
  type ChatContext,
  inChat,
  type Reply,
} from "../../../../core/domain/index.ts";
import { about, type Words } from "../wording.ts";

/** A command about the conversation, which members may use too, also in a group. */
export function command(
  name: keyof Words["about"],
  chat: Action<string>["chat"],
  run: (args: string, context: ChatContext) => Awaitable<Reply>,
): Action<string, Reply> {
  return {
    name,
    about: about(name),
    who: ["owner", "member"],
    audience: "others",
    chat: { section: "talk", ...chat },
    run: (args, caller) => run(args, inChat(caller)),
  };
}
