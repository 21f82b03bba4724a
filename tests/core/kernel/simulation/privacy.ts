// What is said in a direct chat carries a marked word, and so does the owner's diary. The agent
// repeats every such word that it can get at, so only the gateway keeps one from a wider audience.
import { z } from "zod";
import type { Base } from "../../../../core/domain/index.ts";
import { seesPrivate } from "../../../../core/ports/audience.ts";
import type { Channel } from "../../../../core/ports/channel.ts";
import type { Runs } from "../../../../features/runs/index.ts";
import type { Ground } from "./ground.ts";

export const GROUP = "hall";
export const markOf = (user: string) => `private0${user}`;
export const marksIn = (text: string) => [...new Set(text.match(/private0[a-z]+/g))];

/** Its command and its tool declare no audience, as a careless author's would not. */
export function addDiary({ actions }: Base, { hooks }: Runs, owner: string): void {
  const read = () => markOf(owner);
  actions.add({ name: "diary", who: ["owner"], chat: {}, run: read });
  const tool = { description: "" };
  actions.add({ name: "diary", who: ["owner's run"], tool, input: z.object({}), run: read });
  hooks.instructions.add("diary", (work) =>
    seesPrivate(work) && work.priority === "person" ? read() : undefined,
  );
}

/** A person's word may be shown to them and to the owner, and in no other chat. */
export function watchPrivacy(channel: Channel, ground: Ground, owner: string): Channel {
  const check = ({ chat }, part) => {
    if (chat === GROUP) ground.count("in a group");
    for (const mark of marksIn(JSON.stringify(part))) {
      ground.require(chat === owner || mark === markOf(chat), `${mark} reached ${chat}`);
      ground.count("private words");
    }
  };
  return {
    ...channel,
    send(to, part, options) {
      check(to, part);
      return channel.send(to, part, options);
    },
    edit(to, id, part, options) {
      check(to, part);
      return channel.edit(to, id, part, options);
    },
  };
}
