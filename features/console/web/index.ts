// The web console. All but this file is loaded by its first request.
import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import type { Route } from "../../../core/ports/route.ts";
import { setting } from "../../../core/ports/settings.ts";
import type { Site, SiteOptions } from "./site.ts";

export const settings = {
  SPOTTER_CONSOLE_URL: setting.url(
    "The console's address behind a proxy such as Tailscale Serve. Only this host and loopback are served.",
  ),
};

export function addSite(base: Base, options: Omit<SiteOptions, "outerUrl">): Route {
  const outerUrl = base.settings(settings).SPOTTER_CONSOLE_URL;
  let loading: Promise<Site> | undefined;
  function site(): Promise<Site> {
    loading ??= import("./site.ts").then(({ Site }) => new Site(base, { ...options, outerUrl }));
    return loading;
  }
  base.actions.add({
    name: "console.address",
    who: ["owner"],
    input: z.object({ reset: z.boolean().optional() }),
    unmasked: true,
    socket: true,
    run: async ({ reset }) => (await site()).address(reset),
  });
  return { prefix: "/", handle: async (...call) => (await site()).serve(...call) };
}
