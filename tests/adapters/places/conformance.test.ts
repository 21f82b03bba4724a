import { afterAll, describe, test } from "vitest";
import { placeChecks } from "../../../adapters/conformance/place.ts";
import type { PlaceSetting } from "../../../core/ports/place.ts";
import { installed } from "../../support/programs.ts";
import { startSshd } from "../../support/ssh-server.ts";
import { machine } from "./machine.ts";

const sshd = installed("openssh-server") ? await startSshd() : undefined;
afterAll(() => sshd?.close());

const settings: PlaceSetting[] = [
  { kind: "local" },
  { kind: "sandbox" },
  sshd?.place() ?? { kind: "ssh", hosts: [] },
  // In place of a container engine: a wrapper that prints a banner and passes on no environment.
  { kind: "wrapper", command: ["sh", "-c", 'echo Welcome; exec env -i HOME="$HOME" "$@"', "sh"] },
];

for (const setting of settings) {
  const needs = { sandbox: ["bubblewrap"], ssh: ["openssh-server"] }[setting.kind] ?? [];
  describe.runIf(installed("procps", ...needs))(setting.kind, () => {
    for (const check of placeChecks) {
      test(check.name, async () => check.run(await machine().choose(setting)));
    }
  });
}
