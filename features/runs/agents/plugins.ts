// The owner hears once of a plugin that crashed or is not in use, and approves changes to its file.
import type { Kernel, Language } from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import type { People } from "../../../core/ports/people.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { Crashes } from "./crashes.ts";
import { wording } from "./wording.ts";

export interface PluginState {
  /** As the setting names it. */
  source: string;
  file?: string;
  /** The agents that it added. */
  agents: string[];
  problem?: string;
}

export interface PluginsNeeds {
  kernel: Kernel;
  people: People;
  states: PluginState[];
}

const PROBLEM_LENGTH = 500;

export function plugins({ kernel, people, states }: PluginsNeeds): Feature {
  const broken = states.filter((it) => it.problem !== undefined);
  const line = ({ source, problem = "" }: PluginState, language: Language): string =>
    wording[language].broken(code(source), literal(excerpt(problem, PROBLEM_LENGTH)));

  return {
    name: "plugins",
    status: (language) => broken.map((state) => line(state, language)),
    scope: () => ({ executed: states.flatMap(({ file }) => file ?? []) }),
    start() {
      const told = kernel.records<string>("plugin-problems");
      const language = people.ownerLanguage();
      for (const [source] of told.entries()) {
        if (!broken.some((it) => it.source === source)) told.delete(source);
      }
      const crashes = new Crashes(kernel);
      for (const { source } of states) {
        const crash = crashes.untold(source);
        if (!crash) continue;
        const words = wording[language];
        const blame = crash.isCertain ? words.crashed : words.mayHaveCrashed;
        const text = blame(code(source), literal(excerpt(crash.cause, PROBLEM_LENGTH)));
        kernel.transaction(() => {
          crashes.told(source, crash);
          // After a repeat it is not in use, which is told below.
          if (!crash.isRepeat) kernel.outbox.post({ to: people.ownerChat(), message: { text } });
        });
      }
      for (const state of broken.filter((it) => told.get(it.source) !== it.problem)) {
        const text = `${line(state, language)}\n${wording[language].mend}`;
        kernel.transaction(() => {
          told.set(state.source, state.problem ?? "");
          kernel.outbox.post({ to: people.ownerChat(), message: { text } });
        });
      }
    },
  };
}
