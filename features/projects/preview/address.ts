// Addresses of pages on this machine, as people type them and as servers print them.
import { isLoopback } from "../../../core/ports/browser.ts";

const PRINTED = /(?:https?:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d{2,5}\b/;
const PORT = /(?:\bport[ =:]{1,3}|http\.server |runserver |-i ?(?:tcp)?:)(\d{2,5})\b/i;

/** Takes `3000`, `:3000/cart`, `localhost:3000` and whole addresses. Nothing if it is elsewhere. */
export function pageAt(typed: string): URL | undefined {
  const text = typed
    .trim()
    .replace("：", ":")
    .replace(/^:?(?=\d{1,5}(?:[/?#]|$))/, "localhost:");
  const whole = /^[a-z]+:\/\//i.test(text) ? text : `http://${text}`;
  if (!URL.canParse(whole)) return undefined;
  const url = new URL(whole);
  // A server prints that it listens everywhere.
  if (url.hostname === "0.0.0.0" || url.hostname === "[::]") url.hostname = "localhost";
  return isLoopback(url) ? url : undefined;
}

/** The first address or port in a recipe or a log. */
export function pageIn(text: string): URL | undefined {
  return pageAt(PRINTED.exec(text)?.[0] ?? PORT.exec(text)?.[1] ?? "");
}
