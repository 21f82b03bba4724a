// Which values are secrets, and which variables the programs that Spotter starts may have. They
// inherit the user's environment. Of `.env` they get only what an agent needs to reach its model.

import type { Secrets as DomainSecrets } from "../../../core/domain/index.ts";
import type { Declarations, Environment } from "../../../core/ports/settings.ts";
import { isSecretName } from "../../../core/system/secrets.ts";
import { AGENTS_OWN } from "../../agents/sign-ins.ts";
import type { Settled } from "../home/index.ts";
import type { Mask } from "./index.ts";

export interface Secrets extends DomainSecrets {
  childEnvironment: Record<string, string>;
  /** Adds the values of the declared settings that are secret. */
  declare(declarations: Declarations): void;
}

/** A cloud's credentials are a sign-in only where the model is served from it. */
const CLOUDS: [uses: RegExp, variables: RegExp][] = [
  [/^CLAUDE_CODE_USE_BEDROCK$|^AWS_BEARER_TOKEN_BEDROCK$/, /^AWS_/],
  [/_USE_VERTEX(AI)?$/, /^(GOOGLE|GCLOUD|CLOUD_ML|VERTEX)_/],
  [/^CLAUDE_CODE_USE_FOUNDRY$|^AZURE_OPENAI_API_KEY$/, /^AZURE_/],
];
/** How to reach the network, and how to speak: proxies, certificates, the locale. */
const OF_THE_MACHINE =
  /^((https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|PATH|TZ|LANG|LC_\w+|SPOTTER_\w+)$/i;
/** Under a name that only looks secret, a shorter value is more likely a word or a switch. */
const SHORTEST_GUESSED = 12;
const PLAIN = /^(\/|~\/|(true|false|enabled|disabled|default|required|optional)$)/i;
/** Ids, and the models' names, look as random as keys do. */
const NO_SECRET = /_(ID|USERS|CHATS|MODEL)$|^(SPOTTER|ANTHROPIC|CLAUDE)_/;

function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z0-9]{16,}/g) ?? []).some((it) => /\d/.test(it) && /\D/.test(it));
}

/** The parts of a value that are secret. What was put in `.env` is suspected sooner. */
function secretsIn(name: string, value: string, isFromFile: boolean): string[] {
  const password = /:\/\/[^\s/:@]*:([^\s/]+)@/.exec(value)?.[1];
  const isNamed = isSecretName(name) && (isFromFile || value.length >= SHORTEST_GUESSED);
  const isRandom = isFromFile && !password && !NO_SECRET.test(name) && looksRandom(value);
  const whole = (isNamed || isRandom) && !PLAIN.test(value) ? [value] : [];
  // A password that is a plain word, such as "postgres", is hidden in its address alone.
  return password && /[^a-z]|.{12}/.test(password) ? [...whole, password] : whole;
}

function signInOf(environment: Environment): (name: string) => boolean {
  const isOn = (name: string): boolean => !/^(0|false|)$/i.test(environment[name] ?? "");
  const switches = Object.keys(environment).filter(isOn);
  const clouds = CLOUDS.filter(([uses]) => switches.some((name) => uses.test(name)));
  return (name) => AGENTS_OWN.test(name) || clouds.some(([, variables]) => variables.test(name));
}

export function sortSecrets({ environment, fromFiles }: Settled, mask: Mask): Secrets {
  const isSignIn = signInOf(environment);
  const childEnvironment: Record<string, string> = {};
  for (const [name, value] of Object.entries(fromFiles))
    for (const secret of secretsIn(name, value, true)) mask.add(secret);
  for (const [name, value] of Object.entries(environment)) {
    if (value === undefined || name === "SPOTTER_TOKEN") continue;
    for (const secret of secretsIn(name, value, false)) mask.add(secret);
    const isHarmless = OF_THE_MACHINE.test(name) && !isSecretName(name);
    if (fromFiles[name] !== value || isSignIn(name) || isHarmless) childEnvironment[name] = value;
  }
  function add(secret: string): void {
    mask.add(secret);
    for (const [name, value] of Object.entries(childEnvironment)) {
      if (value.trim() === secret.trim() && !isSignIn(name)) delete childEnvironment[name];
    }
  }
  return {
    childEnvironment,
    add,
    mask: mask.mask,
    holds: mask.holds,
    declare(declarations): void {
      for (const [name, { secret }] of Object.entries(declarations)) {
        for (const value of secret ? [environment[name], fromFiles[name]] : [])
          if (value) add(value);
      }
    },
  };
}
