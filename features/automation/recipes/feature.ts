import { z } from "zod";
import type { Language } from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import type { People } from "../../../core/ports/people.ts";
import { code, fence, translated } from "../../../core/ports/wording.ts";
import { originOf } from "../../projects/steps/index.ts";
import type { RuleBook } from "../rules/index.ts";
import { describeRecipe, listRecipes, parseValues, type Recipe, ruleOf } from "./recipe.ts";
import { wording } from "./wording.ts";

export interface RecipeNeeds {
  people: People;
  folder: string;
  book: Pick<RuleBook, "current" | "put">;
  directoryOf(project: string): Promise<string>;
  runNow(rule: string): Promise<unknown>;
}

const addition = z.object({ name: z.string(), values: z.record(z.string(), z.string()) });

export function createRecipes(needs: RecipeNeeds): Feature {
  const { people, folder, book, directoryOf, runNow } = needs;

  async function find(name: string, language: Language): Promise<Recipe> {
    const recipes = await listRecipes(folder);
    const recipe = recipes.find((it) => it.name === name);
    if (recipe) return recipe;
    throw new Error(wording[language].unknown(name, recipes.map((it) => it.name).join(", ")));
  }

  async function add(
    { name, values }: z.output<typeof addition>,
    language: Language,
  ): Promise<string> {
    const words = wording[language];
    const recipe = await find(name, language);
    const rule = await ruleOf(recipe, values, directoryOf, language);
    if (book.current.rules.some((it) => it.name === rule.name))
      throw new Error(words.taken(rule.name));
    book.put(rule);
    if (!recipe.runsAtOnce) return words.added(rule.name);
    await runNow(rule.name);
    return `${words.added(rule.name)} ${words.running}`;
  }

  return {
    name: "recipes",
    commands: [
      {
        name: "recipes",
        usage: "[NAME | add NAME FIELD=VALUE …]",
        about: translated(wording, "about"),
        async run(args, { language }) {
          const [first, name, ...words] = args.trim().split(/\s+/);
          if (first === "add" && name)
            return add({ name, values: parseValues(words, language) }, language);
          const { how } = wording[language];
          if (first && first !== "add") {
            return `${fence(describeRecipe(await find(first, language), language))}\n\n${how}`;
          }
          const recipes = await listRecipes(folder);
          return `${recipes.map((it) => `- ${code(it.name)}: ${it.about[language]}`).join("\n")}\n\n${how}`;
        },
      },
    ],
    requests: {
      "recipes.add": {
        runs: "owner",
        handle(input, { run }): Promise<string> {
          // Its commands will run unasked and unconfined.
          if (!originOf(run, people).shell) {
            throw new Error("This run may not add a recipe. The owner can, with /recipes add.");
          }
          return add(addition.parse(input), "en");
        },
      },
    },
  };
}
