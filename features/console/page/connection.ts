// Follows the gateway's stream, and connects again whenever it ends.
import { useEffect, useReducer, useState } from "preact/hooks";
import type { Language } from "../../../core/kernel/index.ts";
import type { Bubble } from "../../../core/ports/console.ts";
import type { CommandHint, News } from "../web/site.ts";
import { SignedOut, stream } from "./calls.ts";

export interface Connection {
  state: "connecting" | "connected" | "offline" | "signedOut";
  bubbles: Bubble[];
  hasEarlier: boolean;
  commands: CommandHint[];
  /** Grows whenever the gateway's state has changed. */
  version: number;
  language?: Language;
  timezone?: string;
}

const PAGE = 60;
const RETRY_MS = 1500;
const START: Connection = {
  state: "connecting",
  bubbles: [],
  hasEarlier: false,
  commands: [],
  version: 0,
};

function withBubble(bubbles: Bubble[], bubble: Bubble): Bubble[] {
  if (bubbles.some(({ id }) => id === bubble.id)) {
    return bubbles.map((it) => (it.id === bubble.id ? { ...bubble, at: it.at } : it));
  }
  return [...bubbles, bubble].sort((one, other) => one.at - other.at);
}

function hear(before: Connection, news: News | { kind: "offline" | "signedOut" }): Connection {
  switch (news.kind) {
    case "hello":
      return { ...news, state: "connected", version: before.version + 1 };
    case "bubble":
      return { ...before, bubbles: withBubble(before.bubbles, news.bubble) };
    case "removed":
      return { ...before, bubbles: before.bubbles.filter(({ id }) => id !== news.id) };
    case "changed":
      return { ...before, version: before.version + 1 };
    case "pulse":
      return before;
    default:
      return { ...before, state: news.kind };
  }
}

export function useConnection(): [
  Connection,
  Record<"showEarlier" | "refresh" | "close", () => void>,
] {
  const [connection, tell] = useReducer(hear, START);
  const [limit, setLimit] = useState(PAGE);
  const [isClosed, setClosed] = useState(false);
  useEffect(() => {
    if (isClosed) return tell({ kind: "signedOut" });
    const leaving = new AbortController();
    async function follow(signal: AbortSignal): Promise<void> {
      while (!signal.aborted) {
        try {
          for await (const news of stream(limit, signal)) tell(news);
        } catch (error) {
          // Any other failure shows as being offline.
          if (error instanceof SignedOut) return tell({ kind: "signedOut" });
        }
        if (!signal.aborted) tell({ kind: "offline" });
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    void follow(leaving.signal);
    return () => leaving.abort();
  }, [limit, isClosed]);
  return [
    connection,
    {
      showEarlier: () => setLimit(limit + PAGE * 2),
      refresh: () => tell({ kind: "changed" }),
      close: () => setClosed(true),
    },
  ];
}
