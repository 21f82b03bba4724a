import { join } from "node:path";
import { writePrivately } from "../adapters/host/home/files.ts";
import { loadEnvironment } from "../adapters/host/home/index.ts";
import { triggers } from "../adapters/triggers/registry.ts";
import { post } from "../adapters/triggers/webhook/post.ts";
import type { Language } from "../core/kernel/index.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { resolvePath } from "../core/ports/trigger.ts";
import {
  createRules,
  RuleBook,
  settings as ruleSettings,
} from "../features/automation/rules/index.ts";
import { ProjectList } from "../features/projects/list/index.ts";
import type { Core } from "./core.ts";

export const settings = ruleSettings;

const books = new WeakMap<Core, RuleBook>();

/** The gateway's one rules.json, for areas that add rules to it. */
export function ruleBookOf(core: Core): RuleBook {
  const { home, log } = core;
  const language = (): Language => core.people.ownerLanguage();
  const goodCopy = join(home.state, "rules", "good.json");
  const book =
    books.get(core) ??
    new RuleBook({
      file: home.rulesFile,
      goodCopy,
      triggers,
      write: writePrivately,
      language,
      log,
    });
  books.set(core, book);
  return book;
}

export function wire(core: Core): Feature[] {
  const { kernel, people, runner, features, home, permissions, timezone, mask, log } = core;
  const values = readSettings(settings, core.environment);
  // A secret that was added to .env, or mended there, needs no restart.
  const get = (name: string): string | undefined =>
    loadEnvironment(home, process.env).environment[name] || core.environment[name];
  const projects = new ProjectList(kernel, home);
  const rules = createRules({
    ...{ kernel, people, runner, features, home, permissions, timezone, mask, log, triggers },
    book: ruleBookOf(core),
    directoryOf: (project) =>
      projects.get(project)?.directory ?? resolvePath(home.workspace, project),
    isProject: (project) =>
      Boolean(projects.get(project)) || projects.all().some((it) => it.directory === project),
    settings: { get, conceal: core.addSecret },
    environment: core.childEnvironment,
    heartbeatMs: values.SPOTTER_HEARTBEAT,
    post: (...call) => post(core.environment, ...call),
  });
  core.concerns = rules.concerns;
  return [rules.feature];
}
