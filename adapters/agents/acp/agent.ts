// Any program that speaks the Agent Client Protocol on its stdin and stdout.
import type { Agent } from "../../../core/ports/agent.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { host, unavailable } from "../hosting.ts";
import { inspectCommand, needsCommand, shown, startProgram } from "../program.ts";
import { AcpDialogue } from "./dialogue.ts";

export function openAcp(environment: Environment): Agent {
  const stopped = new Map<string, string>();
  return {
    // The protocol leaves it to the agent which calls it asks about.
    announcesCalls: false,
    start(given) {
      const spec = { ...given }; // On another machine, its directory becomes the one there.
      if (!spec.command?.length) return unavailable(needsCommand("acp"));
      const name = literal(excerpt(shown(spec.command)));
      const program = startProgram(spec, environment, spec.command);
      const words = { name, ifMissing: "Install it, or correct the profile's command." };
      return host(words, spec, program, new AcpDialogue(spec, program, name, stopped));
    },
    inspect: async (profile, language) => inspectCommand("acp", profile, environment, language),
  };
}
