// Claude Code: the user's own CLI, with their sign-in, settings, skills and MCP servers.
import type { Agent, AgentSpec } from "../../../core/ports/agent.ts";
import type { Log } from "../../../core/ports/log.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { shellLine } from "../../places/shell.ts";
import { sandboxProbe } from "../sandbox.ts";
import { proxyVariables } from "../settings.ts";
import { inspect } from "./health.ts";
import { forgetVersions, forReadOnly, locate } from "./installation.ts";
import { ClaudeProcess } from "./process.ts";
import { withSmallModel } from "./provider.ts";
import { settings } from "./settings.ts";
import { signIn } from "./sign-in.ts";
import { configFolder, hasHeard, pastSessions } from "./transcripts.ts";
import { wording } from "./wording.ts";

export function openClaude(environment: Environment, log: Log): Agent {
  const { SPOTTER_CLAUDE_BIN, SPOTTER_AGENT_PROXY } = readSettings(settings, environment);
  // Looked up each time, so that installing or updating it needs no restart.
  const installation = () => locate(SPOTTER_CLAUDE_BIN, environment);
  const installationFor = ({ scope }: AgentSpec) =>
    scope?.narrow || scope?.writes.length === 0
      ? forReadOnly(installation(), environment)
      : installation();
  const proxy = proxyVariables(SPOTTER_AGENT_PROXY);
  return {
    announcesCalls: true,
    cheapModel: "haiku",
    start: (spec) =>
      new ClaudeProcess(
        withSmallModel(spec, environment),
        { installation: installationFor(spec), environment, proxy },
        log,
      ),
    inspect(profile, language = "en") {
      forgetVersions();
      const words = wording[language];
      const found = locate(SPOTTER_CLAUDE_BIN, environment, words);
      return inspect(found, { ...environment, ...profile?.env }, words);
    },
    signIn(profile, signal) {
      const { path, missing } = installation();
      if (!path) throw new Error(missing);
      return signIn(path, { ...environment, ...proxy, ...profile.env }, signal);
    },
    sandboxObstacle: sandboxProbe(["bwrap", "socat"], environment),
    sessions: (directory) => pastSessions(configFolder(environment), directory),
    heard: (session, fits) => hasHeard(configFolder(environment), session, fits),
    deskCommand: (session, directory) =>
      `${shellLine(["cd", directory])} && ${shellLine([installation().typed, "--resume", session])}`,
  };
}
