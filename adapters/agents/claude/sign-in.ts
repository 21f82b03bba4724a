// The CLI's own sign-in, on pipes: it prints a link, and reads the code that the link's page shows.
import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import type { SignIn } from "../../../core/ports/agent.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { killGroup } from "../../../core/system/process.ts";

const LINK = /https?:\/\/\S+/;
/** The CLI prefers each of these to a stored sign-in. */
const OVERRIDES = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"];
const KEPT = 8000;

export function signIn(program: string, environment: Environment, signal: AbortSignal): SignIn {
  // Nobody is at the computer to use a browser there.
  const env = { ...environment, BROWSER: "true", CLAUDECODE: undefined };
  const child = spawn(program, ["auth", "login"], { env, cwd: "/", detached: true });
  const end = (): void => killGroup(child.pid);
  signal.addEventListener("abort", end);
  child.stdin.on("error", () => {}); // A broken pipe is reported as the exit that caused it.
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-KEPT);
  });
  const failure = new Promise<string | undefined>((resolve) => {
    child.once("error", ({ message }) => resolve(message));
    child.once("close", (code, ending) => {
      signal.removeEventListener("abort", end);
      const reason = stripVTControlCharacters(complaint).trim();
      resolve(code === 0 ? undefined : reason || `claude auth login ended (${ending ?? code}).`);
    });
  });
  const link = new Promise<string | undefined>((resolve) => {
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      printed = (printed + text).slice(-KEPT);
      // The last word may be cut short.
      const words = stripVTControlCharacters(printed).split(/\s/).slice(0, -1);
      const [found] = LINK.exec(words.join(" ")) ?? [];
      if (found) resolve(found);
    });
    void failure.then(() => resolve(undefined));
  });
  return {
    link,
    failure,
    overriddenBy: OVERRIDES.find((name) => environment[name]),
    enter(code): boolean {
      // The CLI would refuse it, and go on waiting.
      if (!/.#./.test(code)) return false;
      child.stdin.write(`${code}\n`);
      return true;
    },
  };
}
