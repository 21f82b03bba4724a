// The part of Codex's app-server protocol that is used here. `codex app-server generate-ts` prints
// the whole of it.

export interface Change {
  path: string;
  kind: { type: "add" | "delete" | "update"; move_path?: string | null };
  diff: string;
}

export type Item = { id: string; status?: string } & (
  | { type: "userMessage"; clientId: string | null }
  | { type: "agentMessage"; text: string }
  | { type: "commandExecution"; command: string; cwd: string }
  | { type: "fileChange"; changes: Change[] }
  | { type: "mcpToolCall"; server: string; tool: string; arguments: unknown }
  | { type: "webSearch"; query: string }
  | { type: "imageView"; path: string }
  | { type: "dynamicToolCall" | "contextCompaction" }
);

export interface TurnError {
  message: string;
  codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null;
}

export interface Tokens {
  totalTokens: number;
  inputTokens: number;
  outputTokens: number;
}

export interface Window {
  usedPercent: number;
  windowDurationMins: number | null;
  /** In seconds. */
  resetsAt: number | null;
}

type Tagged<Table> = {
  [Method in keyof Table]: { method: Method; params: Table[Method] & { threadId?: string } };
}[keyof Table];

export type Notice = Tagged<{
  "turn/started": { turn: { id: string } };
  "turn/completed": { turn: { id: string; status: string; error: TurnError | null } };
  "item/started": { item: Item };
  "item/completed": { item: Item };
  "item/agentMessage/delta": { itemId: string; delta: string };
  "thread/tokenUsage/updated": {
    turnId: string;
    tokenUsage: { total: Tokens; last: Tokens; modelContextWindow: number | null };
  };
  "account/rateLimits/updated": { rateLimits: Record<"primary" | "secondary", Window | null> };
  error: { error: TurnError; willRetry: boolean };
}>;

export type Request = Tagged<{
  "item/commandExecution/requestApproval": {
    itemId: string;
    kind?: string;
    command?: string | null;
    cwd?: string | null;
    reason?: string | null;
  };
  "item/fileChange/requestApproval": { itemId: string };
  "item/tool/call": { callId: string; tool: string; arguments: unknown };
  "item/tool/requestUserInput": {
    itemId: string;
    questions: {
      id: string;
      question: string;
      options: { label: string; description?: string }[] | null;
    }[];
  };
  "mcpServer/elicitation/request": {
    serverName: string;
    _meta?: { codex_approval_kind?: string; tool_name?: string; tool_params?: unknown } | null;
  };
}>;
