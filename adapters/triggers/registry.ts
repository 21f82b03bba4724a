import type { TriggerPlugin } from "../../core/ports/trigger.ts";
import { at, cron, every } from "./cron/index.ts";
import { event } from "./event/index.ts";
import { file } from "./file/index.ts";
import { git } from "./git/index.ts";
import { mail } from "./mail/index.ts";
import { topic } from "./topic/index.ts";
import { webhook } from "./webhook/index.ts";

/** Plugins add theirs before the features start. Of two with one name, the later counts. */
export const triggers: TriggerPlugin[] = [cron, at, every, event, topic, webhook, git, file, mail];
