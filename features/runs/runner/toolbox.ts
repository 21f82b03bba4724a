// Spotter's tools, defined once by the features and offered to agents and to the shell alike.

import { prettifyError, toJSONSchema } from "zod";
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import type { ToolDescription } from "../../../core/ports/agent.ts";
import type { Feature, Tool } from "../../../core/ports/feature.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { People } from "../../../core/ports/people.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { literal } from "../../../core/ports/wording.ts";

export class Toolbox {
  readonly #features: readonly Feature[];
  readonly #kernel: Kernel;
  readonly #people: People;
  #described: ToolDescription[] | undefined;

  constructor(features: readonly Feature[], kernel: Kernel, people: People) {
    this.#kernel = kernel;
    this.#people = people;
    this.#features = features;
  }

  list(): ToolDescription[] {
    this.#described ??= this.#tools().map(({ name, description, input }) => {
      const { $schema, ...inputSchema } = toJSONSchema(input, { io: "input" });
      return { name, description, inputSchema };
    });
    return this.#described;
  }

  /** Without a run, the caller is the owner in person. */
  async call(name: string, input: unknown, run: Run | undefined): Promise<string> {
    const tool = this.#tools().find((it) => it.name === name);
    if (!tool) {
      throw new Error(
        `There is no tool "${name}". There are: ${this.#tools()
          .map((it) => it.name)
          .join(", ")}.`,
      );
    }
    const parsed = tool.input.safeParse(input ?? {});
    if (!parsed.success) throw new Error(`Bad input for ${name}:\n${prettifyError(parsed.error)}`);
    if (!run || run.audience === "owner" || tool.audience) return tool.call(parsed.data, run);
    if (run.trust !== "owner") throw new Error(`Only the owner's own chat can use ${name}.`);
    return this.#callPrivately(tool, parsed.data, run);
  }

  /** An error may quote private text too, so it goes the same way as a result. */
  async #callPrivately(tool: Tool, input: unknown, run: Run): Promise<string> {
    const to = this.#people.directChats(run.actor ?? "")[0] ?? this.#people.ownerChat();
    const unprompted = run.priority !== "person";
    const tell = (text: string): void =>
      void this.#kernel.outbox.post({ to, message: { text }, silent: true, unprompted });
    const sent = "Others read this chat, so it went to the owner's direct chat. Say so.";
    try {
      tell(await tool.call(input, { ...run, to, audience: "owner" }));
    } catch (error) {
      tell(`❌ ${literal(reasonIn(error, run.language ?? "en"))}`);
      throw new Error(`It failed. The reason is private. ${sent}`);
    }
    return `Done. The result is private. ${sent}`;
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

  #tools(): Tool[] {
    return this.#features.flatMap((feature) => feature.tools ?? []);
  }
}
