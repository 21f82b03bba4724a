import type { Base } from "../../core/domain/index.ts";
import type { SelfHost } from "../../core/ports/releases.ts";
import type { Runner } from "../../core/ports/runner.ts";
import type { Chat } from "../chat/index.ts";
import type { Orders } from "./order.ts";
import type { Settings } from "./settings.ts";

/** What the steps of a restart work with. */
export interface Context extends Omit<Base, "settings">, SelfHost {
  runner: Runner;
  channels: Chat["channels"];
  orders: Orders;
  settings: Settings;
}
