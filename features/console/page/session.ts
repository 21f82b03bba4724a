// Signing in and out. A token is kept only once the gateway has accepted it, and one that was
// signed out is remembered until the gateway has voided it.
import { call, SignedOut, TOKEN } from "./calls.ts";
import { clearDrafts } from "./draft.ts";

export type Refusal = "noToken" | "voidLink" | "unreachable";

const LEAVING = "spotter.leaving";

const leaving = (): string[] => JSON.parse(localStorage.getItem(LEAVING) ?? "[]");

export const isLeaving = (): boolean => leaving().length > 0;

export function tokenIn(address: string): string | undefined {
  return /(?:^|#token=)([\w-]{20,})$/.exec(address.trim())?.[1];
}

/** Voids the tokens that were signed out. One that it cannot void waits for the next call. */
export async function finishLeaving(): Promise<void> {
  for (const token of leaving()) {
    const isVoid = await call("leave", { method: "POST", token }).then(
      () => true,
      (error) => error instanceof SignedOut,
    );
    if (isVoid)
      localStorage.setItem(LEAVING, JSON.stringify(leaving().filter((it) => it !== token)));
  }
}

/** Takes an address such as `spotter console` prints. A refusal leaves the sign-in as it was. */
export async function signIn(address: string): Promise<Refusal | undefined> {
  const token = tokenIn(address);
  if (!token) return "noToken";
  if (leaving().includes(token)) return "voidLink";
  try {
    await call("token", { token });
  } catch (error) {
    return error instanceof SignedOut ? "voidLink" : "unreachable";
  }
  localStorage.setItem(TOKEN, token);
  return undefined;
}

export async function signOut(): Promise<void> {
  const token = localStorage.getItem(TOKEN);
  if (token) localStorage.setItem(LEAVING, JSON.stringify([...leaving(), token]));
  localStorage.removeItem(TOKEN);
  await clearDrafts();
}
