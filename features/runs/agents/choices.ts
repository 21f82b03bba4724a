// The agents and profiles that can be chosen, and whether each is ready.
import type { Language } from "../../../core/kernel/index.ts";
import type { Agent, AgentHealth, Profile } from "../../../core/ports/agent.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { wording } from "./wording.ts";

export interface Choosable {
  /** The profile that work runs on by default. */
  usual: string;
  /** The agents, those of plugins included. */
  names: string[];
  profiles: Record<string, Profile>;
  agent(name: string): Promise<Agent>;
}

export interface Listing extends AgentHealth {
  name: string;
  /** The profile in a few words. It holds no value of its environment. */
  about: string;
  isDefault: boolean;
}

/** These are no use without a profile that names a program. */
const GENERIC = ["acp", "command"];

/** Everything that can be chosen. A profile takes the place of an agent of its name. */
export function choices({ names, profiles, usual }: Choosable): Map<string, Profile> {
  const plain = [usual, ...names.filter((name) => !GENERIC.includes(name))];
  const agents = plain.map((name): [string, Profile] => [name, { agent: name }]);
  return new Map([...agents, ...Object.entries(profiles)]);
}

export function about(name: string, profile: Profile): string {
  const { agent, model, permissions, place, fallback } = profile;
  const facts = [agent === name ? "" : agent, model, permissions, place?.kind];
  return [...facts, fallback && `fallback: ${fallback}`].filter(Boolean).join(", ");
}

export async function healthOf(
  choosable: Choosable,
  profile: Profile,
  language: Language = "en",
): Promise<AgentHealth> {
  const words = wording[language];
  const { place, fallback } = profile;
  try {
    const agent = await choosable.agent(profile.agent);
    if (place?.kind === "ssh" || place?.kind === "wrapper") {
      return { ready: true, detail: words.elsewhere };
    }
    const health = await agent.inspect(profile, language);
    if (!fallback || choices(choosable).has(fallback)) return health;
    return { ...health, detail: `${health.detail} ${words.noFallback(fallback)}` };
  } catch (error) {
    return { ready: false, detail: reasonIn(error, language) };
  }
}

export function listChoices(choosable: Choosable): Promise<Listing[]> {
  const list = async ([name, profile]: [string, Profile]): Promise<Listing> => ({
    name,
    about: about(name, profile),
    isDefault: name === choosable.usual,
    ...(await healthOf(choosable, profile)),
  });
  return Promise.all([...choices(choosable)].map(list));
}
