import type { Project, Recipe } from "./project";

export function maven({ files }: Project): Recipe | null {
  if (!files.has("pom.xml")) return null;
  return {
    // A failing test would otherwise keep the modules that depend on its own from being tested.
    command: [
      files.has("mvnw") ? "./mvnw" : "mvn",
      "--batch-mode",
      "-Dmaven.test.failure.ignore=true",
      "test",
    ],
    junit: "**/target/surefire-reports/TEST-*.xml",
  };
}
