// The actions that are tools, as agents and the shell see them.
import { toJSONSchema, type ZodType } from "zod";
import { type Actions, localCaller, nameOn } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { ToolDescription } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";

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

  /** Without a run, the caller is the owner in person. */
  async call(name: string, input: unknown, run: Run | undefined): Promise<string> {
    const action = this.#actions.find("tool", name);
    if (action) return this.#actions.tell(action, input, localCaller(run));
    const names = this.list().map((it) => it.name);
    throw new Error(`There is no tool "${name}". There are: ${names.join(", ")}.`);
  }

  async callAsAgent(
    name: string,
    input: unknown,
    run: Run | undefined,
  ): Promise<{ text: string; failed: boolean }> {
    try {
      if (!run) throw new Error("No turn has begun in this process.");
      return { text: await this.call(name, input, run), failed: false };
    } catch (error) {
      return { text: reasonOf(error), failed: true };
    }
  }
}
