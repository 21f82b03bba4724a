// What every domain is handed. All else comes as the typed API of a domain below, or as an argument.
import type { Kernel, Language } from "../kernel/index.ts";
import type { Home } from "../ports/home.ts";
import type { Log } from "../ports/log.ts";
import type { People } from "../ports/people.ts";
import {
  type Declarations,
  type Environment,
  readSettings,
  type Values,
} from "../ports/settings.ts";
import { Actions } from "./actions.ts";
import { type Awaitable, Hook } from "./hook.ts";

export interface Secrets {
  /** Hides known secrets, and text that looks like one. */
  mask(text: string): string;
  /** Masks the value, and keeps it from programs that start from now on. */
  add(value: string): void;
  /** Whether the text holds a known secret. What only looks like one does not count. */
  holds(text: string): boolean;
}

/** Starts in the order of adding, before any run does, and stops in the opposite order. */
export interface Service {
  start?(): Awaitable<void>;
  stop?(): Awaitable<void>;
}

export interface Base {
  kernel: Kernel;
  people: People;
  home: Home;
  log: Log;
  timezone: string;
  secrets: Secrets;
  /** The user's environment without Spotter's secrets, for the programs that it starts. */
  childEnvironment: Record<string, string>;
  settings<Declared extends Declarations>(declared: Declared): Values<Declared>;
  actions: Actions;
  /** Markdown lines for `/status`. Quick, and silent when all is well. */
  status: Hook<[Language], string[]>;
  lifecycle: Service[];
}

export function createBase(
  parts: Omit<Base, "settings" | "actions" | "status" | "lifecycle">,
  environment: Environment,
): Base {
  return {
    ...parts,
    settings: (declared) => readSettings(declared, environment),
    actions: new Actions(parts.kernel, parts.people),
    status: new Hook(parts, "status"),
    lifecycle: [],
  };
}
