// Ready automations. A recipe is a rule with places to fill in, and once added is like any other.
export { createRecipes } from "./feature.ts";
export { describeRecipe, listRecipes, parseValues, type Recipe } from "./recipe.ts";
