// The web console. All but this file is loaded by its first request.
import type { Feature } from "../../../core/ports/feature.ts";
import { setting } from "../../../core/ports/settings.ts";
import type { ConsoleNeeds, Site } from "./site.ts";

export const settings = {
  SPOTTER_CONSOLE_URL: setting.url(
    "The console's address behind a proxy such as Tailscale Serve. Only this host and loopback are served.",
  ),
};

export function createConsole(needs: ConsoleNeeds): Feature {
  let loading: Promise<Site> | undefined;
  function site(): Promise<Site> {
    loading ??= import("./site.ts").then(({ Site }) => new Site(needs));
    return loading;
  }
  return {
    name: "console",
    routes: [{ prefix: "/", handle: async (...call) => (await site()).serve(...call) }],
    requests: {
      "console.address": { unmasked: true, handle: async (input) => (await site()).address(input) },
    },
  };
}
