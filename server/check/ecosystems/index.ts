import { promisesReport } from "@/server/runner/execute";
import { cargo } from "./cargo";
import { go } from "./go";
import { gradle } from "./gradle";
import { javascript, nodeTestFiles } from "./javascript";
import { make } from "./make";
import { maven } from "./maven";
import type { Project, Recipe } from "./project";
import { pytest, pytestFiles } from "./python";

/** In order of preference. The last two go by the names of test files alone. */
const ECOSYSTEMS = { javascript, cargo, go, pytest, maven, gradle, make, pytestFiles, nodeTestFiles };
const GUESSES: Ecosystem[] = ["pytestFiles", "nodeTestFiles"];

type Ecosystem = keyof typeof ECOSYSTEMS;

export type Inferred = { ecosystem: Ecosystem; recipe: Recipe };

/** How a project runs its tests, where that can be told. A way that names the cases comes before one that does not. */
export async function inferRecipe(project: Project): Promise<Inferred | undefined> {
  let unnamed: Inferred | undefined;
  for (const ecosystem of Object.keys(ECOSYSTEMS) as Ecosystem[]) {
    if (unnamed && GUESSES.includes(ecosystem)) break;
    const recipe = await inferAs(ecosystem, project);
    if (recipe && promisesReport(recipe)) return { ecosystem, recipe };
    if (recipe) unnamed ??= { ecosystem, recipe };
  }
  return unnamed;
}

export async function inferAs(ecosystem: Ecosystem, project: Project): Promise<Recipe | null> {
  return ECOSYSTEMS[ecosystem](project);
}
