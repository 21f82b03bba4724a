// A named pipe that nobody writes to plays a file behind macOS's privacy dialog.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locateHome, settleEnvironment } from "../../../../adapters/host/home/index.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

test("a checkout's .env that does not open holds up no start, and its last values count", async () => {
  const { home, env, folder } = scratchHome();
  execFileSync("mkfifo", [join(home.source, ".env")]);
  const settle = () => settleEnvironment(home, {}, async () => {});
  expect((await settle()).warning?.reason).toContain("privacy dialog");

  const fromFiles = { SPOTTER_WORKSPACE: join(folder, "notes") };
  writeFileSync(join(home.state, "good-settings.json"), JSON.stringify({ fromFiles }));
  expect(locateHome(env).workspace).toBe(fromFiles.SPOTTER_WORKSPACE);
  expect(await settle()).toMatchObject({
    fromFiles,
    warning: { reason: expect.stringContaining("dialog") },
  });
});
