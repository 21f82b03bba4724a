// Which variables belong to an agent.
import type { Environment } from "../../core/ports/settings.ts";
import { isSecretName } from "../../core/system/secrets.ts";

/** An agent's own sign-in and settings, which are masked, but which it must have. */
export const AGENTS_OWN =
  /^((ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI)_|GOOGLE_API_KEY$|(API|MCP|BASH_\w+)_TIMEOUT(_MS)?$|MAX_\w+_TOKENS$|DISABLE_)/;

const VENDORS: Record<string, RegExp> = {
  claude: /^(ANTHROPIC|CLAUDE)_/,
  codex: /^(OPENAI|CODEX)_/,
};

/** Blanks the other vendors' keys that only `.env` has. An agent of no known vendor keeps them. */
export function foreignSignIns(
  agent: string,
  environment: Environment,
  inherited: Environment,
): Record<string, string> {
  const own = VENDORS[agent];
  const isForeign = (name: string): boolean =>
    AGENTS_OWN.test(name) && isSecretName(name) && own?.test(name) === false && !inherited[name];
  return Object.fromEntries(
    Object.keys(environment)
      .filter(isForeign)
      .map((name) => [name, ""]),
  );
}
