// Asks the owner for a permission that a session at the desk waits for. The question is open only
// while that session's hook is on the line, so no answer is ever taken that cannot reach it.
import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { isDestructive } from "../../runs/index.ts";
import { wording } from "./wording.ts";

const KIND = "desk-permission";

const input = z.object({
  directory: z.string(),
  call: z.looseObject({ tool: z.string(), detail: z.string(), paths: z.array(z.string()) }),
});

export function addDeskPermissions({ kernel, people, actions, lifecycle }: Base): void {
  const { questions } = kernel;

  function ask({ directory, call: given }: z.infer<typeof input>): number {
    const call = given as unknown as ToolCall;
    const language = people.ownerLanguage();
    const words = wording[language];
    const key = randomUUID();
    const text = [
      words.asks(literal(basename(directory)), literal(call.tool)),
      call.description && literal(excerpt(call.description, 300)),
      call.detail,
      `📁 ${code(directory)}`,
    ];
    return questions.ask({
      kind: KIND,
      key,
      lane: KIND,
      to: people.reach(undefined),
      text: text.filter(Boolean).join("\n\n"),
      options: (["allow", "deny"] as const).map((id) => ({ id, label: words[id] })),
      grants: key,
      destructive: isDestructive(call) || undefined,
      language,
      urgent: true,
      data: { subject: call.summary, summary: `${call.tool}: ${excerpt(call.summary, 200)}` },
    }).id;
  }

  actions.add({
    name: "desk.permission",
    who: ["owner"],
    input,
    socket: true,
    run(request, { signal }): Promise<{ allowed: boolean }> {
      signal.throwIfAborted();
      const id = ask(request);
      return new Promise((resolve, reject) => {
        const stop = kernel.listen(() => {
          const { state, answer } = questions.table.require(id);
          if (state === "open") return;
          stop();
          if (answer) resolve({ allowed: answer.option === "allow" });
          else reject(new Error("The question was withdrawn."));
        });
        signal.addEventListener("abort", () => {
          try {
            questions.withdraw(id);
          } catch (error) {
            reject(error); // The ledger has closed or is full. The next start withdraws it.
          }
        });
      });
    },
  });
  lifecycle.push({
    start(): void {
      for (const { id, kind } of questions.open()) if (kind === KIND) questions.withdraw(id);
    },
  });
}
