import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createHome, locateHome } from "../../../adapters/host/home/layout.ts";
import { createPlaces } from "../../../adapters/places/index.ts";
import { outputOf } from "../../../adapters/places/output.ts";
import type { Launch, Place, PlaceSetting } from "../../../core/ports/place.ts";

/** A user's home with Spotter's in it, and the places that a gateway there would have. */
export function machine(env = {}) {
  const user = realpathSync(mkdtempSync(join(tmpdir(), "spotter-user-")));
  onTestFinished(() => rmSync(user, { recursive: true, force: true, maxRetries: 3 }));
  const environment = { PATH: process.env.PATH, HOME: user, ...env };
  const home = locateHome({ ...environment, SPOTTER_SOURCE: join(user, "checkout") });
  createHome(home);
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const places = createPlaces({ stateDirectory: home.state, environment, home, log });
  const choose = async (setting: PlaceSetting, stayAt?: string) =>
    (await places.choose(setting, stayAt)) as Place;
  const start = (place: Place, line: string, more: Partial<Launch> = {}) =>
    place.launch({ program: "/bin/sh", args: ["-c", line], directory: home.workspace, ...more });
  const run = async (...given: Parameters<typeof start>) =>
    (await outputOf(start(...given))).toString().trim();
  function write(name: string, content: string) {
    const path = join(user, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o700 });
    return path;
  }
  return { user, home, environment, places, choose, start, run, write };
}
