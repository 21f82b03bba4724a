// What the CLI and the console ask of the rules.
import { z } from "zod";
import type { Language } from "../../../core/kernel/index.ts";
import { answer } from "./commands.ts";
import type { Viewer } from "./controls.ts";
import { draftOf } from "./emit.ts";
import { explain, trial } from "./explain.ts";
import type { Parts } from "./parts.ts";
import { rowOf } from "./report.ts";

const spoken = z.object({ language: z.enum(["en", "zh"]).optional() });

export function addRequests(parts: Parts): void {
  const { kernel, people, actions, store, active, controls } = parts;
  const ownerIn = (language: Language = people.ownerLanguage()): Viewer => ({
    isOwner: true,
    language,
  });

  actions.add({
    name: "rules.list",
    input: spoken,
    who: ["owner", "owner's run"],
    run: ({ language = people.ownerLanguage() }) => ({
      rules: controls.list(ownerIn(language)),
      orders: store.current.orders,
      problem: store.problemIn(language) || undefined,
      isVoid: store.isVoid,
    }),
    console: true,
    cli: {
      command: "rules list",
      about: "list the rules with their next times",
      print: ({ rules }) => rules.map(rowOf),
      empty: "There are no rules.",
      warn: ({ problem }) => problem && `The last edit is not in force.\n${problem}`,
    },
  });
  actions.add({
    name: "rules.command",
    input: spoken.extend({ args: z.string() }),
    who: ["owner"],
    run: ({ args, language }) => answer(parts, args, { ...ownerIn(language), hasTapped: true }),
    console: true,
  });
  actions.add({
    name: "rules.test",
    input: trial,
    who: ["owner", "owner's run"],
    run: (input) => explain(active.all(), input, active, kernel.now()),
    socket: true,
  });
  actions.add({
    name: "events.emit",
    who: ["owner", "any run", "ended run"],
    audience: "others",
    // `draftOf` checks the input, as it does for an event that waited while the gateway was down.
    async run(input: unknown, { run }) {
      const { id, duplicate } = await kernel.events.accept(draftOf(input, run?.id));
      const { runs, outcome } = kernel.events.get(id) ?? {};
      return { id, duplicate, runs, outcome };
    },
    socket: true,
  });
}
