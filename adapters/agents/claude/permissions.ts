// The CLI's requests before a tool runs. Each is answered once, and no tool runs unannounced: an
// approval for a call that this turn has not heard of is preceded by its `call`.
import type { AgentEvent, Choice, ToolCall, Verdict } from "../../../core/ports/agent.ts";
import { describeCall } from "./calls.ts";
import type { HookRequest, PermissionRequest, Suggestion, ToolInput } from "./protocol.ts";
import type { Sandbox } from "./sandbox.ts";
import type { Turn } from "./turn.ts";

export type Request = HookRequest | PermissionRequest;
type Respond = (response: object) => void;

/** The CLI's schedules live in its process, which is let go between turns: they would never fire. */
const OWN_SCHEDULER = ["CronCreate", "CronList", "CronDelete", "ScheduleWakeup"];
const USE_SPOTTERS =
  "This scheduler ends with your process, so nothing set in it would fire. Use mcp__spotter__schedule for a reminder, a schedule or a loop, and mcp__spotter__rule to list or delete them.";

export const callIdOf = (request: Request): string =>
  request.subtype === "hook_callback" ? request.input.tool_use_id : request.tool_use_id;

export function refusal(request: Request, reason: string): object {
  return request.subtype === "hook_callback"
    ? hookResponse({ decision: "deny", reason })
    : { behavior: "deny", message: reason };
}

function hookResponse(verdict: Verdict, input?: ToolInput): object {
  const outside = verdict.decision !== "deny" && verdict.outside;
  if (verdict.decision === "usual" && !outside) return {};
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: verdict.decision === "usual" ? undefined : verdict.decision,
    updatedInput: outside
      ? { ...input, command: outside.command ?? input?.command, dangerouslyDisableSandbox: true }
      : undefined,
    permissionDecisionReason: verdict.decision === "deny" ? verdict.reason : undefined,
  };
  return { hookSpecificOutput };
}

/** Puts a request to whoever reads the turn. */
export function present(
  request: Request,
  turn: Turn,
  { directory, sandbox }: { directory: string; sandbox?: Sandbox },
  respond: Respond,
): void {
  const id = callIdOf(request);
  const describe = (name: string, input: ToolInput, cwd: string): ToolCall => ({
    ...describeCall(id, name, input, cwd),
    sandbox: sandbox?.holds(name, input),
  });
  const announce = (call: ToolCall, cwd: string, then: (verdict: Verdict) => void): void => {
    turn.calls.set(id, { cwd });
    const proceed = (verdict: Verdict): void => {
      // Allowed outright, a question would be put to nobody.
      const moot = call.tool === "AskUserQuestion" && verdict.decision === "allow";
      if (turn.calls.has(id)) turn.calls.set(id, { cwd, allowed: verdict.decision === "allow" });
      then(moot ? { decision: "usual" } : verdict);
    };
    turn.emit({ type: "call", call, proceed });
  };
  if (request.subtype === "hook_callback") {
    const { tool_name: name, tool_input: input, cwd = directory } = request.input;
    turn.isPlanning = request.input.permission_mode === "plan";
    if (OWN_SCHEDULER.includes(name)) return respond(refusal(request, USE_SPOTTERS));
    announce(describe(name, input, cwd), cwd, (verdict) => respond(hookResponse(verdict, input)));
    return;
  }

  const cwd = turn.calls.get(id)?.cwd ?? directory;
  const call = describe(request.tool_name, request.input, cwd);
  // The sandbox's request for a host is no tool of the model's, so no result will end it.
  const settle: Respond = (response) => {
    const isAllowed = "updatedInput" in response;
    if (call.host && sandbox) sandbox.hasHost ||= isAllowed;
    if (call.host && turn.calls.delete(id)) turn.emit({ type: "result", id, failed: !isAllowed });
    respond(response);
  };
  const reason = request.decision_reason_type;
  const insisted =
    turn.isPlanning ||
    reason === "rule" ||
    (call.sandbox ? sandbox?.asksEach : reason === "safetyCheck");
  const ask = (): void => {
    if (request.tool_name === "AskUserQuestion") turn.emit(choice(request, respond));
    else if (turn.calls.get(id)?.allowed)
      settle({ behavior: "allow", updatedInput: request.input });
    else turn.emit({ ...approval(request, call, settle), insisted });
  };
  if (turn.calls.has(id)) ask();
  else {
    announce(call, cwd, (it) =>
      it.decision === "deny" ? settle(refusal(request, it.reason)) : ask(),
    );
  }
}

function approval(
  request: PermissionRequest,
  call: ToolCall,
  respond: Respond,
): Extract<AgentEvent, { type: "approval" }> {
  // With a rule for a host, the CLI would not tell when a command reaches it.
  const rules = call.host ? [] : rulesFor(call, request.permission_suggestions ?? []);
  const written = rules.map(({ toolName, ruleContent }) =>
    ruleContent ? `${toolName}(${ruleContent.replace(/[\\()]/g, "\\$&")})` : toolName,
  );
  const covers = rules
    .map(({ toolName, ruleContent }) => `${toolName}: ${ruleContent?.replace(/^\/\//, "/") ?? "*"}`)
    .join(", ");
  // The CLI suggests its settings file as the destination, where `/permissions` could not revoke.
  const forSession = [{ type: "addRules", rules, behavior: "allow", destination: "session" }];
  return {
    type: "approval",
    call,
    always: rules.length > 0 ? { rules: written, covers } : undefined,
    answer(answer) {
      if (!answer.allow) return respond(refusal(request, answer.reason));
      const updatedPermissions = answer.always && rules.length > 0 ? forSession : undefined;
      respond({ behavior: "allow", updatedInput: request.input, updatedPermissions });
    },
  };
}

/** Only rules: the CLI also suggests changing the mode, and opening whole directories. */
function rulesFor(call: ToolCall, suggestions: Suggestion[]): NonNullable<Suggestion["rules"]> {
  const rules = suggestions.flatMap((it) =>
    it.type === "addRules" && it.behavior === "allow" ? (it.rules ?? []) : [],
  );
  const [path = "*"] = call.paths;
  const plainEdit = call.kind === "edit" && suggestions.some((it) => it.type === "setMode");
  if (rules.length > 0 || !plainEdit || /[*?[\]{}!\\]/.test(path)) return rules;
  return [{ toolName: "Edit", ruleContent: `/${path}` }];
}

function choice(request: PermissionRequest, respond: Respond): AgentEvent {
  // The CLI has checked the input against the tool's schema.
  const questions = request.input.questions as (Choice & { multiSelect?: boolean })[];
  return {
    type: "choice",
    id: request.tool_use_id,
    choices: questions.map(({ question, options = [], multiSelect }) => ({
      question,
      options: options.map(({ label, description }) => ({ label, description })),
      multiple: multiSelect,
    })),
    answer(reply) {
      if (typeof reply === "string") return respond(refusal(request, reply));
      const answers = Object.fromEntries(questions.map((it, at) => [it.question, reply[at] ?? ""]));
      respond({ behavior: "allow", updatedInput: { ...request.input, answers } });
    },
  };
}
