import type { Command } from "commander";
import type { Context } from "../context.ts";

export function register(program: Command, context: Context): void {
  const recipesPart = () => import("../tasks/recipes.ts");
  const sites = () => import("../tasks/sites.ts");

  const recipes = program.command("recipes").description("list and add ready automations");
  recipes
    .command("list", { isDefault: true })
    .description("list the recipes with their fields; needs no gateway")
    .option("--json", "print JSON")
    .allowExcessArguments(false)
    .action(async (options) => (await recipesPart()).list(context, options));
  recipes
    .command("add")
    .description("add a recipe's rule to rules.json")
    .argument("<name>")
    .argument("[values...]", "FIELD=VALUE; name=NAME names the rule")
    .action(async (name, values) => (await recipesPart()).add(context, name, values));
  recipes
    .command("read")
    .description("print pages and feeds as plain lines, for a rule's gate")
    .argument("<urls>", "addresses, with spaces between them")
    .option("--near <words>", "only lines at or beside one of these, with commas between them")
    .action(async (urls, options) => (await sites()).read(context, urls, options));
  recipes
    .command("poll")
    .description("ask assistants a question, and say which of them name a product")
    .requiredOption("--api <url>", "the base of an OpenAI-compatible API; its key is $API_KEY")
    .requiredOption("--models <names>", "with commas between them")
    .requiredOption("--question <text>")
    .requiredOption("--product <name>")
    .action(async (options) => (await sites()).poll(context, options));
}
