import { findFiles, type Project, type Recipe } from "./project";

export function gradle(project: Project): Recipe | null {
  if (findFiles(project, /^(?:gradlew|(?:build|settings)\.gradle(?:\.kts)?)$/).length === 0) return null;
  const program = project.files.has("gradlew") ? "./gradlew" : "gradle";
  return {
    // Gradle would otherwise skip tests that it takes to be up to date, or stop at the first project that fails.
    command: [program, "--no-daemon", "--no-build-cache", "--continue", "cleanTest", "test"],
    junit: "**/build/test-results/**/TEST-*.xml",
  };
}
