// A command's reply is private unless the command says that it is fit for a group. Typed in one, it
// is answered in the direct chat, and the group gets only its own part and word of where the rest is.
import type { Address, Message } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import type { ChatCommand, ChatContext, Reply } from "../../../core/ports/feature.ts";
import type { People } from "../../../core/ports/people.ts";
import { wording } from "./wording.ts";

export interface Replies {
  here: Reply;
  direct?: { to: Address; message: Message };
}

const messageOf = (reply: Reply): Message | undefined =>
  typeof reply === "string" ? { text: reply } : reply;

/** `run` must not throw: an error's text may be private too. */
export async function answerCommand(
  people: Pick<People, "directChats" | "audienceOf" | "ownerChat">,
  { command, args }: { command: ChatCommand; args: string },
  context: ChatContext,
  run: (context: ChatContext) => Promise<Reply>,
): Promise<Replies> {
  if (command.audience || !isPublic(context)) return { here: await run(context) };
  const { account } = context.person;
  const chats = people.directChats(account);
  const to = chats.find(({ channel }) => channel === context.at.channel) ?? chats[0];
  const words = wording[context.language];
  if (!to) return { here: words.onlyDirect };
  const whole = messageOf(
    await run({ ...context, at: to, audience: people.audienceOf(to, account) }),
  );
  const part = messageOf(await command.groupPart?.(args, context));
  if (part && part.text === whole?.text) return { here: part };
  return {
    here: part ? { ...part, text: `${part.text}\n\n${words.restIsDirect}` } : words.answeredDirect,
    direct: whole && { to, message: whole },
  };
}
