import type { Project, Recipe } from "./project";

export async function make(project: Project): Promise<Recipe | null> {
  return /^test\s*:/m.test(await project.read("Makefile")) ? { command: ["make", "test"] } : null;
}
