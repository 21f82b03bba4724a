import { discord } from "../../../../adapters/channels/discord/index.ts";
import { conforms } from "../../../support/channel-conformance.ts";
import { startDiscord } from "../../../support/discord-server.ts";

// Discord takes no acknowledgements: its history stands in for them.
conforms({ plugin: discord, startFarEnd: startDiscord }, /told of a message only once/);
