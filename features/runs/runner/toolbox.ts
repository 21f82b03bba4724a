// The actions that are tools, as agents and the shell see them.
import { prettifyError, toJSONSchema, type ZodType } from "zod";
import { type Actions, localCaller, nameOn } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { Shown, ToolDescription, ToolResult } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { asksForHelp, helpFor, listingOf, withTypes } from "./listing.ts";

export class Toolbox {
  readonly #actions: Actions;
  #described: ToolDescription[] | undefined;

  constructor(actions: Actions) {
    this.#actions = actions;
  }

  list(): ToolDescription[] {
    this.#described ??= this.#actions.on("tool").map((action) => {
      const { $schema, ...inputSchema } = toJSONSchema(action.input as ZodType, { io: "input" });
      return { name: nameOn("tool", action), description: action.tool.description, inputSchema };
    });
    return this.#described;
  }

  /** As each request to a model carries them. */
  listBriefly(): ToolDescription[] {
    return this.list().map((whole) =>
      listingOf(whole, this.#actions.find("tool", whole.name)?.tool ?? whole),
    );
  }

  doing(name: string): Wording<string> | undefined {
    return this.#actions.find("tool", name)?.tool?.doing;
  }

  /** Without a run, the caller is the owner in person. */
  async call(
    name: string,
    input: unknown,
    run: Run | undefined,
    emit: (value: unknown) => void = () => {},
  ): Promise<string> {
    const action = this.#actions.find("tool", name);
    if (action) return this.#actions.tell(action, input, { ...localCaller(run), emit });
    const names = this.list().map((it) => it.name);
    throw new Error(`There is no tool "${name}". There are: ${names.join(", ")}.`);
  }

  async callAsAgent(name: string, input: unknown, run: Run | undefined): Promise<ToolResult> {
    try {
      if (!run) throw new Error("No turn has begun in this process.");
      const whole = this.list().find((it) => it.name === name);
      if (whole && asksForHelp(input, whole)) return { text: helpFor(whole), failed: false };
      const typed = whole ? withTypes(input, whole) : input;
      const fault = this.#actions.find("tool", name)?.input?.safeParse(typed).error;
      if (whole && fault)
        throw new Error(`Bad input for ${name}:\n${prettifyError(fault)}\n\n${helpFor(whole)}`);
      const shown: Shown = {};
      const text = await this.call(name, typed, run, (it) => Object.assign(shown, it));
      return { ...shown, text, failed: false };
    } catch (error) {
      return { text: reasonOf(error), failed: true };
    }
  }
}
