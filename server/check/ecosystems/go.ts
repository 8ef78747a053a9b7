import { LOCAL_FOLDER } from "@/server/integrations/formats/goal-files";
import type { Project, Recipe } from "./project";

const PROFILE = `${LOCAL_FOLDER}/cover.out`;

export async function go(project: Project): Promise<Recipe | null> {
  // `./...` stops at the edge of a module, so a workspace names each of its own.
  const used = (await project.read("go.work")).matchAll(
    /^\s*(?:use\s+)?"?(\.[^\s"]*?)\/?"?\s*(?:\/\/.*)?$/gm,
  );
  const modules = [...used].map(([, folder]) => folder);
  if (modules.length === 0 && project.files.has("go.mod")) modules.push(".");
  if (modules.length === 0) return null;
  const needsDownload = project.files.has("go.work") || /^require\b/m.test(await project.read("go.mod"));
  const packages = modules.map((folder) => `${folder}/...`);
  return {
    setup: needsDownload && !project.files.has("vendor/modules.txt") ? ["go", "mod", "download"] : undefined,
    command: [
      "go",
      "test",
      "-json",
      "-count=1",
      `-coverprofile=${PROFILE}`,
      `-coverpkg=${packages}`,
      ...packages,
    ],
    output: "go",
    coverage: PROFILE,
  };
}
