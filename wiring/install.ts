// Hands a feature's parts to the actions and hooks that call them.
import { type Base, inChat, type Who } from "../core/domain/index.ts";
import type { Feature } from "../core/ports/feature.ts";
import type { ChatHooks } from "../features/chat/index.ts";
import type { RunHooks } from "../features/runs/index.ts";

const RUNS: Record<string, Who[]> = {
  owner: ["owner's run"],
  any: ["any run"],
  ended: ["any run", "ended run"],
};

export function install(feature: Feature, base: Base, runs: RunHooks, chat: ChatHooks): void {
  const { actions, kernel } = base;
  for (const { name, about, members, audience, run, ...rest } of feature.commands ?? []) {
    const who: Who[] = members ? ["owner", "member"] : ["owner"];
    actions.add({
      name,
      about,
      who,
      audience,
      chat: rest,
      run: (args, it) => run(args, inChat(it)),
    });
  }
  for (const { name, description, input, audience, call } of feature.tools ?? []) {
    const who: Who[] = ["owner", audience ? "any run" : "owner's run"];
    actions.add({
      name,
      input,
      who,
      audience,
      tool: { description },
      run: (it, { run }) => call(it, run),
    });
  }
  for (const [name, request] of Object.entries(feature.requests ?? {})) {
    actions.add<unknown, unknown>({
      name,
      who: ["owner", ...(RUNS[request.runs ?? ""] ?? [])],
      audience: request.runs === "owner" ? request.audience : "others",
      unmasked: request.unmasked || undefined,
      socket: true,
      run: (input, caller) => request.handle(input, caller),
    });
  }
  for (const [kind, job] of Object.entries(feature.jobs ?? {})) runs.jobs.set(kind, job);
  for (const [kind, handler] of Object.entries(feature.answers ?? {}))
    kernel.questions.handle(kind, handler);
  const { name, present, menu, status } = feature;
  if (present) runs.present.add(name, (letter, run) => present(run, letter));
  if (menu) runs.skills.add(name, menu);
  if (status) base.status.add(name, status);
  const { jobs, present: _, ...same } = { ...runs, ...chat };
  for (const [slot, hook] of Object.entries(same)) {
    const listener = feature[slot as keyof Feature];
    if (typeof listener === "function") hook.add(name, listener.bind(feature) as never);
  }
  base.lifecycle.push(feature);
}
