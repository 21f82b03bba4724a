// The owner hears once of a plugin that crashed or is not in use, and approves changes to its file.
import type { Base } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import type { PluginState } from "../../../core/ports/plugin.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import type { RunHooks } from "../hooks.ts";
import { Crashes } from "./crashes.ts";
import { wording } from "./wording.ts";

const PROBLEM_LENGTH = 500;

export function brokenAmong(plugins: PluginState[]): PluginState[] {
  return plugins.filter(({ problem }) => problem !== undefined);
}

function problemLine({ source, problem = "" }: PluginState, language: Language): string {
  return wording[language].broken(code(source), literal(excerpt(problem, PROBLEM_LENGTH)));
}

export function watchPlugins(base: Base, hooks: RunHooks, plugins: () => PluginState[]): void {
  base.status.add("plugins", (language) =>
    brokenAmong(plugins()).map((state) => problemLine(state, language)),
  );
  hooks.scope.add("plugins", () => ({ executed: plugins().flatMap(({ file }) => file ?? []) }));
  base.lifecycle.push({ start: () => tellOwner(base, plugins()) });
}

function tellOwner({ kernel, people }: Base, states: PluginState[]): void {
  const broken = brokenAmong(states);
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
    const text = `${problemLine(state, language)}\n${wording[language].mend}`;
    kernel.transaction(() => {
      told.set(state.source, state.problem ?? "");
      kernel.outbox.post({ to: people.ownerChat(), message: { text } });
    });
  }
}
