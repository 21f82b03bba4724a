// Chat: people, their messages and files, and the letters that reach them. A message goes from a
// channel through messages/ to a run, and its answer through outbox/ back to the channel.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Base } from "../../core/domain/index.ts";
import type { Run } from "../../core/kernel/index.ts";
import type { Speech } from "../../core/ports/speech.ts";
import type { Progress, Runs } from "../runs/index.ts";
import { addSideQuestions } from "./aside/index.ts";
import type { ChatBase } from "./base.ts";
import { addFiles } from "./files/index.ts";
import { settings as fileSettings } from "./files/settings.ts";
import { FileStore } from "./files/store.ts";
import { createChatHooks } from "./hooks.ts";
import { addInbox } from "./inbox/index.ts";
import type { InboxSources } from "./inbox/items.ts";
import { settings as inboxSettings } from "./inbox/settings.ts";
import { addMessages } from "./messages/index.ts";
import { settings as limits } from "./messages/settings.ts";
import { addOutbox } from "./outbox/index.ts";
import { StoredConversations } from "./people/conversations.ts";
import { addPeople } from "./people/index.ts";
import type { Pairing } from "./people/pairing.ts";
import { addPosts, type Posts } from "./posts/index.ts";
import { addSignIn } from "./sign-in/index.ts";
import { addStartup, type Troubles } from "./startup/index.ts";
import { addRestored } from "./startup/restored.ts";
import { addVoice } from "./voice/index.ts";
import { settings as voiceSettings } from "./voice/settings.ts";
import type { Named } from "./voice/vocabulary.ts";

export { Channels } from "./channels/index.ts";
export type { ChatHooks } from "./hooks.ts";
export type { Failure, Item as InboxItem } from "./inbox/items.ts";
export { catchUp, stepMark } from "./marks.ts";
export { render } from "./outbox/render.ts";
export { wording as outboxWording } from "./outbox/wording.ts";
export { CONVERSATIONS } from "./people/conversations.ts";
export { PEOPLE, StoredPeople } from "./people/people.ts";
export { type Present, readPresent } from "./startup/carry.ts";
export { settleRestored } from "./startup/restored.ts";
export { fileSettings };

/** By their headings in the manual. */
export const settingGroups = {
  limits,
  media: { ...fileSettings, ...voiceSettings },
  automation: inboxSettings,
};

export interface Chat extends Pick<ChatBase, "hooks" | "channels" | "people" | "conversations"> {
  pairing: Pairing;
  posts: Posts;
  /** Gives the path of a file that is to be sent. It is removed when it has grown old. */
  keepFile(name: string, bytes: Uint8Array): Promise<string>;
  /** Shows a turn's progress in its chat. */
  show(run: Run, progress: Progress): void;
  /** Says what a start has to say, and lets messages in. Call it once all else has started. */
  open(): void;
}

interface Given extends Pick<ChatBase, "channels" | "people" | "inFlight">, InboxSources {
  speech: Speech;
  /** For speech recognition. */
  names: Named;
  troubles(): Troubles;
}

export function createChat(shared: Base, { runs }: { runs: Runs }, given: Given): Chat {
  const { channels, people, inFlight } = given;
  const hooks = createChatHooks(shared);
  const conversations = new StoredConversations(shared.kernel, people);
  const base: ChatBase = { ...shared, people, conversations, channels, hooks, runs, inFlight };
  const store = new FileStore(join(base.home.state, "files"));

  const live = addOutbox(base);
  const pairing = addPeople(base);
  const takeMessages = addMessages(base, pairing, live);
  const posts = addPosts(base);
  addSideQuestions(base);
  addSignIn(base);
  addVoice(base, store, given.speech, given.names);
  addFiles(base, store);
  addInbox(base, given);
  const concludeRestore = addRestored(base);
  const announce = addStartup(base, pairing, given.troubles);

  return {
    hooks,
    channels,
    people,
    conversations,
    pairing,
    posts,
    keepFile: (name, bytes) => store.put(join(store.root, "out"), randomUUID(), name, bytes),
    show: (run, progress) => live.show(run, progress),
    open(): void {
      concludeRestore();
      announce();
      takeMessages();
    },
  };
}
