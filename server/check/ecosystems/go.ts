import type { Project, Recipe } from "./project";

export async function go(project: Project): Promise<Recipe | null> {
  // `./...` stops at the edge of a module, so a workspace names each of its own.
  const used = (await project.read("go.work")).matchAll(
    /^\s*(?:use\s+)?"?(\.[^\s"]*?)\/?"?\s*(?:\/\/.*)?$/gm,
  );
  const modules = [...used].map(([, folder]) => folder);
  if (modules.length === 0 && project.files.has("go.mod")) modules.push(".");
  if (modules.length === 0) return null;
  const needsDownload = project.files.has("go.work") || /^require\b/m.test(await project.read("go.mod"));
  return {
    setup: needsDownload && !project.files.has("vendor/modules.txt") ? ["go", "mod", "download"] : undefined,
    command: ["go", "test", "-json", "-count=1", ...modules.map((folder) => `${folder}/...`)],
    output: "go",
  };
}
