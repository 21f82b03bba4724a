// What a page, its frames and its workers report as errors, and which hosts they were kept from.
import { format } from "node:util";
import type { Protocol } from "devtools-protocol";
import { portOf, type Visit } from "../../../core/ports/browser.ts";
import type { Browser } from "./pipe.ts";

const MOST_NOTED = 10;

export const isBlocked = (to: URL, { reaches }: Visit): boolean =>
  /^(http|ws)s?:$/.test(to.protocol) &&
  reaches?.every((it) => it !== to.hostname && it !== `${to.hostname}:${portOf(to)}`) === true;

export function note(into: Set<string>, text: string): void {
  if (into.size < MOST_NOTED) into.add(text.slice(0, 300).toWellFormed());
}

function textOf({ value, subtype, description, preview }: Protocol.Runtime.RemoteObject): string {
  if (subtype || !preview) return description?.replace(/\n +at .*/s, "") ?? String(value);
  return `{${preview.properties.map(({ name, value }) => `${name}: ${value}`).join(", ")}}`;
}

/** Asks a session for its reports, and for the sessions of its frames and workers. */
export function listenTo(browser: Browser, session: string): Promise<unknown> {
  const attach = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
  // Not every kind has each of these, and a frame may be gone already.
  return Promise.allSettled([
    browser.send("Runtime.enable", undefined, session),
    browser.send("Log.enable", undefined, session),
    browser.send("Network.enable", {}, session),
    browser.send("Target.setAutoAttach", attach, session),
    browser.send("Runtime.runIfWaitingForDebugger", undefined, session),
  ]);
}

export function takeNotes(browser: Browser, visit: Visit) {
  const [errors, blocked] = [new Set<string>(), new Set<string>()];
  /** The style sheets and scripts that have not come yet, by request. */
  const awaited = new Map<string, string>();

  function noteError(text: string, source = ""): void {
    const from = URL.canParse(source) ? new URL(source) : visit.url;
    if (isBlocked(from, visit) || from.pathname === "/favicon.ico") return;
    note(errors, from.href === visit.url.href ? text : `${text} (${from.pathname})`);
  }
  function noteRequest(to: string): void {
    if (URL.canParse(to) && isBlocked(new URL(to), visit)) note(blocked, new URL(to).host);
  }

  browser.on("Target.attachedToTarget", ({ sessionId }, parent) => {
    if (parent) void listenTo(browser, sessionId);
  });
  browser.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) =>
    note(errors, exception ? textOf(exception) : text),
  );
  browser.on("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
    if (type !== "error" && type !== "assert") return;
    noteError(format(...args.map(textOf)), stackTrace?.callFrames[0]?.url);
  });
  browser.on("Log.entryAdded", ({ entry: { level, source, text, url } }) => {
    // A worker reports in its own session too.
    if (level === "error" && source !== "worker") noteError(text, url);
  });
  browser.on("Network.requestWillBeSent", ({ requestId, request: { url }, type }) => {
    noteRequest(url);
    if (type === "Stylesheet" || type === "Script") awaited.set(requestId, url.replace(/\?.*/, ""));
  });
  browser.on("Network.loadingFinished", ({ requestId }) => awaited.delete(requestId));
  browser.on("Network.loadingFailed", ({ requestId }) => awaited.delete(requestId));
  browser.on("Network.webSocketCreated", ({ url }) => noteRequest(url));
  return { errors, blocked, awaited };
}
