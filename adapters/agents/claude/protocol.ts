// The parts of the CLI's stream-json output that are read. It adds fields and kinds with every
// release, so whatever is not named here is passed over. Nothing depends on a field that the Agent
// SDK's types leave out: `unifiedWindows` only adds detail where it is sent.

export type ToolInput = Record<string, unknown>;

export interface Block {
  type: string;
  text?: string;
  tool_use_id?: string;
  is_error?: boolean;
}

export interface Tokens {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  costUSD: number;
  costBasis?: string;
  contextWindow?: number;
}

export interface Result {
  type: "result";
  subtype: string;
  session_id: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  origin?: { kind: string };
  terminal_reason?: string;
  /** Why the model's last message ended. */
  stop_reason?: string | null;
  api_error_status?: number | null;
  startup_failure_reason?: string;
  user_message_uuids?: string[];
  modelUsage?: Record<string, ModelUsage>;
  /** The turn's own, without its subagents. */
  usage?: Tokens;
}

export interface Suggestion {
  type: string;
  behavior?: string;
  rules?: { toolName: string; ruleContent?: string }[];
}

export interface HookRequest {
  subtype: "hook_callback";
  input: {
    tool_name: string;
    tool_input: ToolInput;
    tool_use_id: string;
    cwd?: string;
    permission_mode?: string;
    /** A subagent has both, and a side question only the first. */
    agent_id?: string;
    agent_type?: string;
  };
}

export interface PermissionRequest {
  subtype: "can_use_tool";
  tool_name: string;
  input: ToolInput;
  tool_use_id: string;
  permission_suggestions?: Suggestion[];
  decision_reason_type?: string;
}

export interface Settings {
  permissions?: { allow?: string[]; additionalDirectories?: string[] };
  sandbox?: {
    enabled?: boolean;
    autoAllowBashIfSandboxed?: boolean;
    allowUnsandboxedCommands?: boolean;
    excludedCommands?: string[];
    filesystem?: { disabled?: boolean; allowWrite?: string[] };
    network?: { allowedDomains?: string[]; allowUnixSockets?: string[] };
  };
}

/** The answer to `get_settings`. */
export interface SettingsInForce {
  effective: Settings;
  sources: { source: string; settings: Settings }[];
}

export interface McpRequest {
  subtype: "mcp_message";
  message: {
    id?: number | string;
    method: string;
    params?: { name?: string; arguments?: unknown; protocolVersion?: string };
  };
}

export interface Limits {
  status: string;
  resetsAt?: number;
  rateLimitType?: string;
  utilization?: number;
  unifiedWindows?: Record<string, { utilization?: number; resetsAt?: number }>;
}

export interface Account {
  tokenSource?: string;
  apiKeySource?: string;
  subscriptionType?: string;
}

export type System = { type: "system" } & (
  | { subtype: "init"; session_id: string; model: string }
  | { subtype: "api_retry"; retry_delay_ms: number; error_status: number | null; error: string }
  | { subtype: "compact_boundary" }
  | { subtype: "permission_denied"; decision_reason_code?: string }
  | { subtype: "background_tasks_changed"; tasks: unknown[] }
);

export interface Assistant {
  type: "assistant";
  uuid: string;
  parent_tool_use_id: string | null;
  error?: string;
  message: { id: string; model: string; content: Block[]; usage?: Tokens };
}

export interface StreamEvent {
  type: "stream_event";
  parent_tool_use_id: string | null;
  event: { type: string; message?: { id: string }; delta?: { text?: string }; usage?: Tokens };
}

export type Output =
  | System
  | Assistant
  | StreamEvent
  | Result
  | { type: "user"; message: { content: string | Block[] } }
  | { type: "rate_limit_event"; rate_limit_info: Limits }
  | { type: "command_lifecycle"; command_uuid: string; state: string }
  | { type: "control_cancel_request"; request_id: string }
  | {
      type: "control_request";
      request_id: string;
      request: HookRequest | PermissionRequest | McpRequest;
    }
  | {
      type: "control_response";
      response: {
        request_id: string;
        error?: string;
        response?: {
          /** To a side question. */
          response?: string | null;
          account?: Account;
          session?: { model_usage?: Record<string, ModelUsage> };
        };
      };
    };
