import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createMask } from "../../adapters/host/secrets/index.ts";
import {
  type Base,
  type ChatContext,
  createBase,
  localCaller,
  personCalling,
  type Surface,
} from "../../core/domain/index.ts";
import type { Message, Run } from "../../core/kernel/index.ts";
import type { Home } from "../../core/ports/home.ts";
import type { People, Person } from "../../core/ports/people.ts";
import { createChatHooks } from "../../features/chat/hooks.ts";
import { createRunHooks } from "../../features/runs/hooks.ts";
import { silentLog, testKernel } from "./kernel.ts";

export const OWNER_CHAT = { channel: "telegram", chat: "1" };
const OWNER: Person = { account: "telegram:1", name: "Owner", role: "owner", language: "en" };
const PROGRAM = join(import.meta.dirname, "../..");

const onlyOwner: People = {
  get: (account) => (account === OWNER.account ? OWNER : undefined),
  ownerChat: () => OWNER_CHAT,
  ownerLanguage: () => "en",
  directChats: () => [OWNER_CHAT],
  audienceOf: (at) => (!at || at.chat === OWNER_CHAT.chat ? "owner" : "others"),
  reach: (at) => [at ?? OWNER_CHAT],
};

/** The owner in their direct chat, but for what is given. */
export function chatContext(given: Partial<Person & ChatContext> = {}): ChatContext {
  const { account, name, role, language, at, ...rest } = { ...OWNER, at: OWNER_CHAT, ...given };
  return {
    person: { account, name, role, language },
    conversation: { key: account, account, at },
    language,
    at,
    audience: role === "owner" ? "owner" : "asker",
    ...rest,
  };
}

type Parts = Partial<Pick<Base, "log" | "timezone" | "childEnvironment">> & {
  home?: Partial<Home>;
  people?: Partial<People>;
  environment?: Record<string, string>;
};

/**
 * A real base, in a home that is removed after the test, with the hooks of runs and chat. Actions are
 * called as the gateway calls them, so their rights and inputs are checked.
 */
export function testBase({ home, people, environment = {}, ...parts }: Parts = {}) {
  const { kernel, database, clock } = testKernel();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-base-")));
  const state = home?.state ?? join(root, "state");
  const base = createBase(
    {
      kernel,
      log: silentLog,
      timezone: "UTC",
      childEnvironment: process.env as Record<string, string>,
      secrets: createMask(),
      people: { ...onlyOwner, ...people },
      home: {
        root,
        state,
        envFile: join(root, ".env"),
        rulesFile: join(root, "rules.json"),
        ledger: join(state, "ledger.db"),
        socket: join(state, "control.sock"),
        logFile: join(state, "logs", "gateway.log"),
        releases: join(root, "releases"),
        workspace: join(root, "workspace"),
        adopted: false,
        program: PROGRAM,
        source: PROGRAM,
        ...home,
      },
      ...parts,
    },
    environment,
  );
  onTestFinished(async () => {
    for (const service of base.lifecycle.toReversed()) await service.stop?.();
    rmSync(root, { recursive: true, force: true });
  });

  function named(surface: Surface, name: string) {
    const action = base.actions.find(surface, name);
    if (!action) throw new Error(`No action is called ${name} on the ${surface}.`);
    return action;
  }

  return {
    base,
    kernel,
    database,
    clock,
    runHooks: createRunHooks(base),
    chatHooks: createChatHooks(base),
    /** Starts what the domains have added to the lifecycle. It is stopped after the test. */
    async start() {
      for (const service of base.lifecycle) await service.start?.();
    },
    /** A typed line, such as `/todo done 1`. Words alone come as `{ text }`. */
    async command(line: string, given?: Partial<Person & ChatContext>) {
      const [, name = "", args = ""] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
      const aliased = base.actions.on("chat").find(({ chat }) => chat.aliases?.includes(name));
      const action = aliased ?? named("chat", name);
      const context = chatContext(given);
      const input = action.chat?.read ? action.chat.read(args, context) : args;
      const reply = await base.actions.reply(action, input, personCalling(context));
      return (typeof reply === "string" ? { text: reply } : reply) as Message;
    },
    /** Without a run, the owner calls it from a terminal. */
    tool: async (name: string, input: object = {}, run?: Run) =>
      base.actions.tell(named("tool", name), input, localCaller(run)),
    request: async <Result = unknown>(name: string, input?: unknown, run?: Run) =>
      (await base.actions.call(named("socket", name), input, localCaller(run))) as Result,
    /** The texts in the outbox. */
    letters: () => kernel.outbox.table.select("1").map(({ message }) => message.text),
  };
}
