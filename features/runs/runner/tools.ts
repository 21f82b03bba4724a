// The tools with which any agent reaches its person, and the requests that offer all tools to a shell.
import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import { hasEnded } from "../../../core/kernel/index.ts";
import { askLasting, askSchema } from "./asking.ts";
import { answerText } from "./prompt.ts";
import type { Toolbox } from "./toolbox.ts";

const MOST_NOTICES = 50;

export function addTools(base: Base, toolbox: Toolbox): void {
  const { kernel, people, actions } = base;
  actions.add({
    name: "tools.list",
    who: ["owner", "any run", "ended run"],
    audience: "others",
    socket: true,
    run: () => toolbox.list(),
  });

  actions.add({
    name: "tools.call",
    input: z.object({ name: z.string(), input: z.unknown().optional() }),
    who: ["owner", "any run"],
    // Each tool decides for itself who reads its result.
    audience: "others",
    socket: true,
    run: ({ name, input }, { run, emit }) => toolbox.call(name, input, run, emit),
  });

  actions.add({
    name: "ask",
    input: askSchema,
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description:
        "Ask the person for a decision, with options to tap. End your turn afterwards: waiting costs nothing, and the answer arrives as your next message.",
      brief: "Ask for a decision, with options to tap. Then end your turn.",
      fields: ["title", "text", "options"],
      doing: { en: "Asking you", zh: "正在提问" },
    },
    run(input, { run }): string {
      if (run?.kind !== "agent" || hasEnded(run))
        throw new Error("Only an agent can ask, during its turn.");
      const question = askLasting(base, run, input);
      if (question.state === "answered")
        return `This was asked before. The answer: ${answerText(question)}`;
      if (question.run !== run.id)
        return "An earlier run asked this, and is still waiting. Do not act on it.";
      return "Asked. End your turn now; the answer will come as your next message.";
    },
  });

  actions.add({
    name: "notify",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description:
        "Send the person a message now, while you go on working. Your final answer is sent anyway: do not repeat it here.",
      brief: "Send a message now, while you go on working.",
      fields: ["text"],
      doing: { en: "Sending a message", zh: "正在发消息" },
    },
    input: z.object({
      text: z.string().min(1).describe("Markdown."),
      urgent: z.boolean().optional().describe("Ring the phone, also during quiet hours."),
    }),
    run({ text, urgent }, { run }): string {
      const sent = run ? kernel.outbox.of(run.id) : [];
      if (sent.length >= MOST_NOTICES)
        throw new Error(`A run may send ${MOST_NOTICES} messages. Put the rest in your answer.`);
      if (sent.some(({ message }) => message.text === text)) return "This was already sent.";
      const unprompted = run?.priority !== "person" && !urgent;
      kernel.outbox.post({
        to: run?.to ?? people.ownerChat(),
        message: { text },
        run: run?.id,
        unprompted,
        silent: unprompted,
      });
      return "Sent.";
    },
  });
}
