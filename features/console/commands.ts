// Serves the actions' commands to `spotter`. The caller's rights are those of the action that it names.
import { toJSONSchema, z } from "zod";
import type { Action, Actions, CliCommand, Reply } from "../../core/domain/index.ts";

export interface CommandDescription extends Pick<CliCommand, "command" | "about" | "paths"> {
  /** The JSON Schemas of the fields. */
  arguments: Record<string, object>;
  flags: Record<string, object>;
  required: string[];
}

export interface CommandOutput {
  result?: unknown;
  printed?: string | string[][];
  markdown?: string;
  warning?: string;
}

function commandsOf(actions: Actions): [CliCommand, Action][] {
  return actions
    .on("socket")
    .flatMap((action) => [action.cli ?? []].flat().map((it): [CliCommand, Action] => [it, action]));
}

function describe(cli: CliCommand, { input = z.object({}) }: Action): CommandDescription {
  const { command, about, paths } = cli;
  const schema = toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const fieldOf = (name: string): object => {
    const field = schema.properties?.[name];
    if (typeof field !== "object") throw new Error(`\`spotter ${command}\` has no field ${name}.`);
    return {
      type: field.type,
      description: field.description,
      enum: field.enum,
      items: field.items,
    };
  };
  const fields = (names: string[] = []): Record<string, object> =>
    Object.fromEntries(names.map((name) => [name, fieldOf(name)]));
  const required = schema.required ?? [];
  return {
    command,
    about,
    arguments: fields(cli.arguments),
    flags: fields(cli.flags),
    required,
    paths,
  };
}

export function describeCommands(actions: Actions): CommandDescription[] {
  return commandsOf(actions).map(([cli, action]) => describe(cli, action));
}

export function addCli(actions: Actions): void {
  const open = {
    who: ["owner", "any run", "ended run"],
    audience: "others",
    socket: true,
  } satisfies Partial<Action>;
  actions.add({ name: "cli.list", ...open, run: () => describeCommands(actions) });
  actions.add({
    name: "cli.call",
    ...open,
    input: z.object({
      command: z.string(),
      given: z.looseObject({}),
      json: z.boolean().optional(),
    }),
    async run({ command, given, json }, caller): Promise<CommandOutput> {
      const [cli, action] = commandsOf(actions).find(([it]) => it.command === command) ?? [];
      if (!cli || !action) throw new Error(`This release has no command \`spotter ${command}\`.`);
      const input = { ...given, ...cli.fixed };
      if (action.tool && !cli.print && !json)
        return { markdown: await actions.tell(action, input, caller) };
      const result = await actions.call(action, input, caller);
      const warning = cli.warn?.(result);
      if (json) return { result, warning };
      const printed = cli.print?.(result);
      if (printed !== undefined) return { printed: printed.length ? printed : cli.empty, warning };
      const reply = action.show ? await action.show(result, caller) : (result as Reply);
      return { markdown: (typeof reply === "string" ? reply : reply?.text) || cli.empty, warning };
    },
  });
}
