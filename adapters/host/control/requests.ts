// Requests on the socket. A call with a token acts as that token's run, never as the owner.

import { type Base, localCaller, tokenCaller } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { Call } from "./server.ts";

export function requestHandler(
  { actions, secrets: { mask } }: Base,
  runOf: (token: string) => Run | undefined,
): (call: Call) => Promise<unknown> {
  const masked = (value: unknown): unknown =>
    value === undefined
      ? undefined
      : JSON.parse(JSON.stringify(value), (_, it) => (typeof it === "string" ? mask(it) : it));

  return async ({ name, input, token, emit, signal }) => {
    const action = actions.find("socket", name);
    if (!action) throw new Error(`This release has no request named "${name}".`);
    const from = token === undefined ? localCaller() : tokenCaller(runOf(token));
    const caller = { ...from, signal, emit: (it: unknown) => emit(masked(it)) };
    try {
      const result = await actions.call(action, input, caller);
      return action.unmasked ? result : masked(result);
    } catch (error) {
      if (error instanceof Error) error.message = mask(error.message);
      throw error;
    }
  };
}
