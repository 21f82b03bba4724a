// Ready automations. A recipe is a rule with places to fill in, and once added is like any other.
import { join } from "node:path";
import { z } from "zod";
import type { Language } from "../../../core/kernel/index.ts";
import { code, fence, translated } from "../../../core/ports/wording.ts";
import { originOf } from "../../projects/index.ts";
import type { Parts } from "../rules/parts.ts";
import { describeRecipe, listRecipes, parseValues, type Recipe, ruleOf } from "./recipe.ts";
import { wording } from "./wording.ts";

const addition = z.object({ name: z.string(), values: z.record(z.string(), z.string()) });

/** `directoryOf` throws for what is neither a project nor a folder. */
export function addRecipes(
  { people, home, actions, store, controls }: Parts,
  directoryOf: (project: string) => string,
): void {
  const folder = join(home.program, "dist/recipes");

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
    const rule = ruleOf(recipe, values, directoryOf, language);
    if (store.current.rules.some((it) => it.name === rule.name))
      throw new Error(words.taken(rule.name));
    store.put(rule);
    if (!recipe.runsAtOnce) return words.added(rule.name);
    const owner = { isOwner: true, language };
    await controls.act("run", controls.find(rule.name, owner), owner);
    return `${words.added(rule.name)} ${words.running}`;
  }

  actions.add({
    name: "recipes",
    about: translated(wording, "about"),
    who: ["owner"],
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
    chat: { usage: "[NAME | add NAME FIELD=VALUE …]", section: "work" },
  });
  actions.add({
    name: "recipes.add",
    input: addition,
    who: ["owner", "owner's run"],
    run(input, { run }) {
      // Its commands will run unasked and unconfined.
      if (!originOf(run, people).shell) {
        throw new Error("This run may not add a recipe. The owner can, with /recipes add.");
      }
      return add(input, "en");
    },
    socket: true,
  });
}
