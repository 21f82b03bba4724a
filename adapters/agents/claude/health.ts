// Whether the CLI can work, and who pays for it. What is amiss comes with the command that mends it.
import type { AgentHealth } from "../../../core/ports/agent.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { type ProgramResult, runProgram } from "../../../core/system/process.ts";
import { shellLine } from "../../places/shell.ts";
import { type Installation, signInCommand } from "./installation.ts";
import type { Words } from "./wording.ts";

interface SignIn {
  loggedIn?: boolean;
  authMethod?: string;
  apiProvider?: string;
  apiKeySource?: string;
  subscriptionType?: string;
}

export async function inspect(
  it: Installation,
  environment: Environment,
  words: Words,
): Promise<AgentHealth> {
  if (!it.path) return { ready: false, detail: it.missing, fix: it.fix };
  const health = await ask(it.path, it, environment, words);
  if (!it.passedOver) return health;
  const detail = `${it.passedOver} ${words.packaged} ${health.detail}`;
  return { ...health, detail, fix: health.fix ?? it.fix };
}

async function ask(
  path: string,
  it: Installation,
  environment: Environment,
  words: Words,
): Promise<AgentHealth> {
  const run = (env: Environment, ...args: string[]): Promise<ProgramResult> =>
    runProgram([path, ...args], { env, timeoutMs: 30_000 });
  const signIn = async (env: Environment): Promise<SignIn> => {
    const { stdout } = await run(env, "auth", "status");
    try {
      return JSON.parse(stdout);
    } catch {
      return {}; // A CLI that cannot tell is not called signed out.
    }
  };
  const [version, current, withoutKey] = await Promise.all([
    run(environment, "--version"),
    signIn(environment),
    environment.ANTHROPIC_API_KEY
      ? signIn({ ...environment, ANTHROPIC_API_KEY: undefined })
      : undefined,
  ]);
  if (version.failed) {
    const detail = words.broken(path, version.reason);
    return { ready: false, detail, fix: it.fix };
  }
  const name = `Claude Code ${version.stdout.split(" ")[0]}`;
  if (current.loggedIn === false) {
    const detail = words.signedOut(name);
    if (process.platform !== "darwin" || !environment.SSH_CONNECTION) {
      return { ready: false, detail, fix: signInCommand(it) };
    }
    const fix = shellLine([it.typed, "setup-token"]);
    return { ready: false, detail: `${detail} ${words.keychain}`, fix };
  }
  if (withoutKey && isSubscription(withoutKey)) {
    const detail = words.line(name, words.overrides);
    return { ready: true, detail, fix: "unset ANTHROPIC_API_KEY" };
  }
  return { ready: true, detail: words.line(name, payer(current, environment, words)) };
}

function isSubscription({ authMethod = "", apiKeySource }: SignIn): boolean {
  return !apiKeySource && /claude\.ai|oauth/.test(authMethod);
}

function payer(signIn: SignIn, environment: Environment, words: Words): string {
  const { apiProvider = "firstParty", apiKeySource, subscriptionType, loggedIn } = signIn;
  if (!loggedIn) return words.unsaid;
  if (apiProvider !== "firstParty") return words.account(apiProvider);
  if (environment.ANTHROPIC_AUTH_TOKEN) return words.token;
  if (isSubscription(signIn)) return words.subscription(subscriptionType ?? "Claude");
  return words.key(apiKeySource);
}
