// The system's inhibitor runs `cat` on a pipe from the gateway, so it ends however the gateway does.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Power } from "../../../core/ports/power.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { runProgram } from "../../../core/system/process.ts";
import { findProgram } from "../../places/programs.ts";

const WHO = ["--who=Spotter", "--why=It answers messages and runs an agent"];
/** Arguments in the order in which they are tried. Over ssh, logind may grant only the second. */
const INHIBITORS: Record<string, string[][]> = {
  caffeinate: [["-i"]],
  "systemd-inhibit": [
    ["--what=idle:sleep", ...WHO],
    ["--what=idle", ...WHO],
  ],
};

async function isDischarging(supplies: string): Promise<boolean> {
  // A desktop may have no such folder, and a supply need not have each file.
  const names = await readdir(supplies).catch(() => []);
  const facts = await Promise.all(
    names.map((name) => readFile(join(supplies, name, "uevent"), "utf8").catch(() => "")),
  );
  // A mouse's battery has the scope `Device`.
  return facts.some((it) => it.includes("STATUS=Discharging") && !it.includes("SCOPE=Device"));
}

/** Gives nothing where no inhibitor can work, as in a container that has systemd and does not run it. */
export function openPower(
  env: Environment,
  { platform = process.platform, root = "/" } = {},
): Power | undefined {
  const name = platform === "darwin" ? "caffeinate" : "systemd-inhibit";
  const isManaged = platform === "darwin" || existsSync(join(root, "run/systemd/system"));
  const program = isManaged && findProgram(name, env);
  if (!program) return undefined;
  const options = { env, extendEnv: false, reject: false, cwd: "/" } as const;
  return {
    async isOnBattery(): Promise<boolean> {
      if (platform !== "darwin") return isDischarging(join(root, "sys/class/power_supply"));
      const { stdout } = await runProgram(["pmset", "-g", "ps"], {
        env,
        cwd: "/",
        timeoutMs: 10_000,
      });
      return stdout.includes("'Battery Power'");
    },
    async keepAwake(signal): Promise<string | undefined> {
      const { execa } = await import("execa");
      let reason: string | undefined;
      for (const args of INHIBITORS[name] ?? []) {
        if (signal.aborted) break;
        const child = execa(program, [...args, "cat"], options);
        const release = (): void => void child.stdin.end();
        signal.addEventListener("abort", release);
        const { stderr, exitCode, signal: ended } = await child;
        signal.removeEventListener("abort", release);
        reason = `${name}: ${stderr || `it ended (${ended ?? exitCode})`}`;
      }
      return signal.aborted ? undefined : reason;
    },
  };
}
