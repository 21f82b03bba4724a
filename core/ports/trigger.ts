// A trigger turns something in the world into events for one rule. It decides nothing about the
// work: filters, merging, rights and delivery are the rule's.
import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { ZodType } from "zod";
import type { Arrival, Receipt } from "../kernel/index.ts";
import type { Log } from "./log.ts";
import type { Wording } from "./wording.ts";

export interface Occurrence {
  /** The same each time that this occurrence is seen, also after a restart. A repeat is ignored. */
  key: string;
  /** The trigger's name, unless given. */
  type?: string;
  /** JSON. */
  payload?: unknown;
  /** Stored on disk. Their paths become the payload's `files`. Names need not be safe. */
  files?: { name: string; bytes: Uint8Array }[];
}

export interface HookRequest {
  headers: IncomingHttpHeaders;
  query: URLSearchParams;
  body: Buffer;
}

export interface HookResponse {
  status: number;
  text: string;
  retryAfterSeconds?: number;
}

export interface TriggerHost {
  /** The rule's directory, against which relative paths count. */
  readonly directory: string;
  /** The user's zone. */
  readonly timezone: string;
  /** For the programs that the trigger starts. */
  readonly environment: Record<string, string>;
  readonly log: Log;
  now(): number;
  /** Resolves once the event is on disk. Only then may a cursor move, or a sender be told. */
  emit(occurrence: Occurrence): Promise<Receipt>;
  /** Small JSON that outlives the process, until the rule's `on` changes. A write is an entry. */
  cursor: { get(): unknown; set(value: unknown): void };
  /** Like `cursor`, but by name, for many things of which few change at a time. */
  known: {
    all(): Map<string, unknown>;
    /** Stores all of the changes or none. `undefined` takes a name away. */
    update(changes: Map<string, unknown>): void;
  };
  /** What keeps it from working, with the fix; `undefined` once it works again. */
  report(problem: string | undefined): void;
  /** Answers `POST /hooks/NAME` until the watch is stopped. The handler checks its callers. */
  serve(name: string, handler: (request: HookRequest) => Promise<HookResponse>): void;
}

export interface Watch {
  /** Nothing is emitted once it has resolved. May be called twice. */
  stop(): void | Promise<void>;
  /** Schedules only: the next times that it is due. None are left of one that is over. */
  next?(count: number): number[];
}

/** A trigger's line in the registry. Its module loads no library until `watch` is called. */
export interface TriggerPlugin<On = unknown> {
  /** The key that selects it in a rule's `on`. */
  readonly name: string;
  /** A strict zod object for the whole of `on`. */
  readonly schema: ZodType<On>;
  /** Its payloads hold no outside text, so its runs keep their owner's rights. */
  readonly trusted?: boolean;
  /** It is a schedule: its watch has `next`, its payload is a `Tick`, and it can rest while paused. */
  readonly timed?: boolean;
  /** A run can set it off unknowingly. Such events count as that run's, so that a loop ends. */
  readonly echoes?: boolean;
  /** Which of the events that belong to no rule it takes: emitted, lifecycle and chat ones. */
  listens?(on: On, event: Arrival): boolean;
  /** Why one of its own events is to start nothing, if so. No effects. */
  declines?(on: On, event: Arrival): string | undefined;
  /**
   * Returns at once, and keeps trying for ever: trouble goes to `host.report`. What happened while
   * it was stopped is emitted now, where that can be known. `$NAME` values come filled in.
   */
  watch?(on: On, host: TriggerHost): Watch;
}

/** Keeps the type of `on` between a trigger's schema and its methods. */
export function trigger<On>(plugin: TriggerPlugin<On>): TriggerPlugin {
  return plugin;
}

/** A key for what came without one. It cannot come again, so it expires with its event. */
export function madeUpKey(): string {
  return `unkeyed:${randomUUID()}`;
}

export function isMadeUp(key: string): boolean {
  return /(^| )unkeyed:[\da-f-]{36}$/.test(key);
}

/** A built-in rule: it runs a job, reports to the owner, and catches up once after downtime. */
export interface Schedule {
  name: string;
  cron: string;
  job: string;
  about: Wording<string>;
}

/** The payload of a schedule's event. `late` marks a catch-up after sleep or downtime. */
export interface Tick {
  due: string;
  late?: boolean;
}

/** What a person said, as `{ text, at }`. Stored only when a rule listens for it. */
export const SAID = { source: "conversation", type: "conversation.said" } as const;

/** Whether `text` fits a pattern in which `*` stands for any characters. Case does not count. */
export function fitsPattern(pattern: string, text: string): boolean {
  const [first = "", ...parts] = pattern.toLowerCase().split("*");
  const subject = text.toLowerCase();
  const last = parts.pop();
  if (last === undefined) return subject === first;
  if (!subject.startsWith(first)) return false;
  let position = first.length;
  for (const part of parts) {
    const found = subject.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return subject.length - last.length >= position && subject.endsWith(last);
}
