// A service has none of the shell's variables. Those that Spotter or its agent work by are carried
// over, and the few that cannot be are named.
import { chatApps } from "../../adapters/channels/registry.ts";
import type { Environment } from "../../core/ports/settings.ts";

export interface Carried {
  /** For the service's file: what must be set before `.env` is read. Never a secret. */
  unit: Record<string, string>;
  /** For `.env`, which is private, and where the person can change them later. */
  saved: Record<string, string>;
  /** They end with this login, so a copy would only go stale. */
  passing: string[];
}

const EARLY =
  /^(SPOTTER_(SOURCE|WORKSPACE)|LANG|LC_ALL|TZ|SHELL|CLAUDE_CONFIG_DIR|CODEX_HOME|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(FILE|DIR)|SSH_AUTH_SOCK)$/;
const OURS = new RegExp(
  `^(SPOTTER|SPEECH|${chatApps.map(({ name }) => name.toUpperCase()).join("|")})_`,
);
const AGENTS =
  /^((ANTHROPIC|AWS|OPENAI|GEMINI|GOOGLE|AZURE|VERTEX|CLOUD_ML|CLAUDE_CODE_(USE|OAUTH|SKIP|CLIENT|DISABLE))_|CODEX_API_KEY$)/;
const PROXIES = /^(HTTPS?|ALL|NO)_PROXY$/i;
/** The socket of an agent that one login started. launchd gives its jobs the current one. */
const OF_ONE_LOGIN = /\/ssh-[^/]+\/agent\.\d+$|\/\.ssh\/agent\/s\.|\/com\.apple\.launchd\./;
const AWS_SESSION = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/;

export function carry(shell: Environment, fromFiles: Record<string, string>): Carried {
  const carried: Carried = { unit: {}, saved: {}, passing: [] };
  for (const [name, value] of Object.entries(shell)) {
    if (!value || name === "SPOTTER_HOME") continue;
    const isPassing =
      name === "SSH_AUTH_SOCK"
        ? OF_ONE_LOGIN.test(value)
        : shell.AWS_SESSION_TOKEN && AWS_SESSION.test(name);
    const isUsed = [OURS, AGENTS, PROXIES].some((names) => names.test(name));
    if (isPassing) carried.passing.push(name);
    else if (EARLY.test(name)) carried.unit[name] = value;
    else if (isUsed && !(name in fromFiles)) carried.saved[name] = value;
    else if (isUsed && fromFiles[name] !== value) carried.passing.push(name);
  }
  return carried;
}
