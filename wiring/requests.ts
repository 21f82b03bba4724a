// Who may call which request. A call with a token acts as that token's run, never as the owner.

import type { Call } from "../adapters/host/control/server.ts";
import { hasEnded, type Run } from "../core/kernel/index.ts";
import { seesPrivate } from "../core/ports/audience.ts";
import type { Feature } from "../core/ports/feature.ts";

interface Needs {
  features: readonly Feature[];
  runOf(token: string): Run | undefined;
  mask(text: string): string;
}

export function requestHandler({ features, runOf, mask }: Needs): (call: Call) => Promise<unknown> {
  const masked = (value: unknown): unknown =>
    value === undefined
      ? undefined
      : JSON.parse(JSON.stringify(value), (_, it) => (typeof it === "string" ? mask(it) : it));

  return async ({ name, input, token, emit, signal }) => {
    const request = features.find(({ requests = {} }) => Object.hasOwn(requests, name))?.requests?.[
      name
    ];
    if (!request) throw new Error(`This release has no request named "${name}".`);
    const found = token === undefined ? undefined : runOf(token);
    const run = found && !hasEnded(found) ? found : undefined;
    if (token !== undefined && request.runs !== "ended") {
      if (!request.runs) throw new Error("Only the owner in person may do this, not a run.");
      if (!run) throw new Error("The run that this program was started by has ended.");
      if (request.runs === "owner" && run.trust !== "owner")
        throw new Error("Only an owner's run may do this.");
      if (request.runs === "owner" && !request.audience && !seesPrivate(run))
        throw new Error("Others read this run's result. The owner can ask in the direct chat.");
    }
    const caller = {
      run,
      inPerson: token === undefined,
      signal,
      emit: (it: unknown) => emit(masked(it)),
    };
    try {
      const result = await request.handle(input, caller);
      return request.unmasked ? result : masked(result);
    } catch (error) {
      if (error instanceof Error) error.message = mask(error.message);
      throw error;
    }
  };
}
