import type { Project, Recipe } from "./project";

export async function cargo(project: Project): Promise<Recipe | null> {
  if (!project.files.has("Cargo.toml")) return null;
  const needsDownload =
    /^source = /m.test(await project.read("Cargo.lock")) || !project.files.has("Cargo.lock");
  return {
    // Apart from the tests, so that a registry that is away is not taken for code that does not build.
    setup: needsDownload ? ["cargo", "fetch"] : undefined,
    command: ["cargo", "test", "--workspace", "--no-fail-fast"],
    output: "cargo",
  };
}
