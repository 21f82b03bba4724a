// The shape of rules.json. A rule's `on` is its trigger's to check.
import { z } from "zod";
import type { Profile } from "../../../core/ports/agent.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";

const text = z.string().regex(/\S/, "it is empty");
const permissions = z.enum(["read", "ask", "edits", "full"]);
const variables = z.record(z.string(), z.string());
const wanted = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const filter = z.record(z.string(), z.union([wanted, z.array(wanted)]));

const destination = z.union(
  [
    z.enum(["owner", "origin", "nobody"]),
    z.strictObject({
      chat: z.string().regex(/^[\w-]+:.+/, "write the channel and the chat's id: telegram:12345"),
      thread: z.string().optional(),
    }),
    z.strictObject({ file: text }),
    z.strictObject({
      url: z.string().regex(/^(https?:\/\/\S+|\$\w+)$/, 'write an http(s) address, or "$NAME"'),
      secret: z
        .string()
        .regex(/^\$\w+$/, 'write "$NAME", and put the value in .env')
        .optional(),
    }),
    z.strictObject({ command: text }),
  ],
  'write "owner", "origin", "nobody", or an object with one of chat, file, url and command',
);

export const ruleFields = z.strictObject({
  name: z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, "use letters, digits, - and _"),
  about: text.optional().describe("What lists say that it is for."),
  on: z.record(z.string(), z.unknown(), 'write a trigger, such as { "cron": "0 9 * * *" }'),
  if: filter.optional().describe("Payload fields that must all fit. * is a wildcard."),
  unless: filter.optional().describe("Payload fields of which none may fit."),
  gate: text
    .optional()
    .describe("A cheap command: the rule acts if it fails or its output changes."),
  wake: z
    .enum(["failure", "change", "any"])
    .optional()
    .describe(
      'Only this opens the gate. failure: for "tell me if it is down". any: also its recovery.',
    ),
  prompt: text.optional().describe("What an agent is to do."),
  command: text.optional().describe("A shell line, whose output is the result."),
  notify: text.optional().describe("A message, with no agent. {{field}} is the payload's."),
  skills: z.array(text).optional().describe("Skills that the agent is told to use."),
  project: text.optional().describe("A project's name, self, or a folder. Default: the workspace."),
  profile: text.optional().describe("A profile, or an agent's name."),
  model: text.optional(),
  permissions: permissions.optional().describe("Default: read, for a run fed by outside text."),
  sandbox: z.boolean().optional(),
  budget: z.number().positive().optional().describe("Dollars for each run."),
  fallback: z.boolean().optional().describe("false: wait for the quota, and use no other agent."),
  session: z.enum(["fresh", "keep"]).optional().describe("keep: each run knows the earlier ones."),
  env: variables.optional().describe('For its commands. "$NAME" is a setting.'),
  to: z
    .union([destination, z.array(destination).min(1)])
    .optional()
    .describe("Default: owner."),
  urgent: z.boolean().optional().describe("It rings the phone, also during quiet hours."),
  safe: z.boolean().optional().describe("After a crash it goes on without asking."),
  gather: z
    .string()
    .refine((it) => parseDuration(it) !== undefined, "write a duration, such as 0s, 30s or 5m")
    .optional()
    .describe("How long to wait for further events that join the run. Default: 1s."),
  timeout: z
    .string()
    .refine((it) => (parseDuration(it) ?? 0) > 0, "write a duration, such as 30s, 10m or 6h")
    .optional()
    .describe("Each of its commands fails after this long. Default: 5m for a gate, or else 1h."),
  pauseAfter: z.int().min(0).optional().describe("Failures in a row. Default: 3. 0 is never."),
  once: z.boolean().optional().describe("The rule is deleted when it has done its work."),
  enabled: z.boolean().optional(),
  by: text.optional().describe("The account whose rule it is, and whose rights it has."),
});

/** Every shell line that the rule runs. */
export function commandsOf({ gate, command, to }: RuleSpec): string[] {
  const delivering = [to]
    .flat()
    .map((it) => typeof it === "object" && "command" in it && it.command);
  return [gate, command, ...delivering].filter((line) => typeof line === "string");
}

const ruleSchema = ruleFields.superRefine((rule, context) => {
  const refuse = (message: string, ...path: string[]): void =>
    context.addIssue({ code: "custom", message, path });
  const [first, second] = (["prompt", "command", "notify"] as const).filter((it) => rule[it]);
  if (!first) refuse('say what to do, with "prompt", "command" or "notify"');
  if (second) refuse(`a rule has "${first}" or "${second}", not both`, second);
  if (rule.wake && !rule.gate) refuse('it needs a "gate"', "wake");
  if (rule.timeout && commandsOf(rule).length === 0) {
    refuse('it limits commands, and the rule has none. An agent is limited by "budget"', "timeout");
  }
  for (const field of ["skills", "model", "budget", "session"] as const) {
    if (first && rule[field] && !rule.prompt) refuse('it needs a "prompt"', field);
  }
});

const place = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("local") }),
  z.strictObject({
    kind: z.literal("sandbox"),
    network: z.boolean().optional(),
    reads: z.array(text).optional(),
    writes: z.array(text).optional(),
    reaches: z.array(z.url({ protocol: /^https?$/ })).optional(),
  }),
  z.strictObject({
    kind: z.literal("ssh"),
    hosts: z.array(z.strictObject({ host: text, limit: z.int().positive().optional() })).min(1),
    directory: text.optional(),
    options: z.array(z.string()).optional(),
  }),
  z.strictObject({ kind: z.literal("wrapper"), command: z.array(z.string()).min(1) }),
]);

const server = z.looseObject({
  command: text,
  args: z.array(z.string()).optional(),
  env: variables.optional(),
});

const profile: z.ZodType<Profile> = z.strictObject({
  agent: text.describe("claude, codex, acp, command, or a plugin's agent."),
  command: z.union([text, z.array(z.string()).min(1)]).optional(),
  model: text.optional(),
  permissions: permissions.optional().describe("The most that its runs may do."),
  env: variables.optional().describe('"$NAME" is a setting.'),
  mcpServers: z.record(z.string(), server).optional(),
  place: place.optional(),
  workspace: text.optional(),
  fallback: text.optional().describe("The profile that takes over while the quota is spent."),
});

export const fileSchema = z.strictObject(
  {
    $schema: z.string().optional(),
    profiles: z.record(z.string(), profile).default({}),
    orders: z.array(text).default([]).describe("Standing orders, which every run sees."),
    rules: z.array(ruleSchema).default([]),
  },
  { error: ({ code }) => (code === "invalid_type" ? 'write { "rules": [ ... ] }' : undefined) },
);

export type RuleSpec = z.output<typeof ruleFields>;
export type Destination = z.output<typeof destination>;

/** The JSON Schema of rules.json, for editors. */
export function jsonSchemaOf(triggers: readonly TriggerPlugin[]): unknown {
  const rule = ruleFields
    .extend({ on: z.union(triggers.map(({ schema }) => schema)) })
    .meta({ oneOf: ["prompt", "command", "notify"].map((field) => ({ required: [field] })) });
  const whole = fileSchema.extend({ rules: z.array(rule).optional() });
  const schema = z.toJSONSchema(whole, { io: "input", target: "draft-7", unrepresentable: "any" });
  return {
    ...schema,
    title: "Spotter's rules.json",
    allowComments: true,
    allowTrailingCommas: true,
  };
}
