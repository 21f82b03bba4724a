import { join } from "node:path";
import {
  describeRecipe,
  listRecipes,
  parseValues,
} from "../../features/automation/recipes/recipe.ts";
import type { Context } from "../context.ts";
import { renderMarkdown } from "../markdown.ts";

export async function list(context: Context, options: { json?: boolean }): Promise<void> {
  const recipes = await listRecipes(join(context.home.program, "dist/recipes"));
  context.show(options, recipes, recipes.map((it) => describeRecipe(it, "en")).join("\n\n"));
}

export async function add(context: Context, name: string, words: string[]): Promise<void> {
  const values = parseValues(words);
  // The gateway would look for `.` in the workspace.
  if (values.project?.startsWith(".")) values.project = join(process.cwd(), values.project);
  const said = await context.request<string>("recipes.add", { name, values });
  context.print(renderMarkdown(said, context.paint));
}
