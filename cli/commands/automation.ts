import type { Command } from "commander";
import type { Context } from "../context.ts";

export function register(program: Command, context: Context): void {
  const rulesPart = () => import("../automation/rules.ts");
  const deskPart = () => import("../automation/desk.ts");

  program
    .command("emit")
    .description("store an event whose payload is stdin, JSON or text")
    .argument("<type>", "such as app.error")
    .option("--key <key>", "a repeated key is ignored")
    .option("--json", "print the receipt as JSON")
    .action(async (type, options) =>
      (await import("../automation/emit.ts")).emit(context, type, options),
    );

  const rules = program.command("rules").description("list, check and try the rules");
  rules
    .command("check")
    .description("check rules.json, or another file; needs no gateway")
    .argument("[file]")
    .option("--json", "print the file as it is understood")
    .action(async (file, options) => (await rulesPart()).check(context, file, options));
  rules
    .command("test")
    .description("show what an event would do, without doing it; its payload is stdin")
    .argument("<subject>", "an event's type, or the name of a rule whose trigger sends it")
    .option("--type <type>", "the type of a rule's own event, such as webhook.push")
    .option("--json", "print JSON")
    .action(async (subject, options) => (await rulesPart()).test(context, subject, options));
  rules
    .command("schema")
    .description("print the JSON Schema of rules.json")
    .action(async () => (await rulesPart()).schema(context));

  const desk = program
    .command("desk")
    .description("tell the phone about Claude sessions at the desk");
  desk
    .command("install")
    .description("add the hook to Claude's settings")
    .action(async () => (await deskPart()).setHook(context, true));
  desk
    .command("remove")
    .description("take the hook out again")
    .action(async () => (await deskPart()).setHook(context, false));
  desk.command("hook", { hidden: true }).action(async () => (await deskPart()).hook(context));
}
