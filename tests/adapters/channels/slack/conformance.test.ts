import { slack } from "../../../../adapters/channels/slack/index.ts";
import { conforms } from "../../../support/channel-conformance.ts";
import { startSlack } from "../../../support/slack-server.ts";

conforms({ plugin: slack, startFarEnd: startSlack });
