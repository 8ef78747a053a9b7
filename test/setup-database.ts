import type { TestProject } from "vitest/node";
import { findPostgres, startCluster } from "./postgres";
import { embeddedTemplate, serverTemplate, type Template } from "./templates";

declare module "vitest" {
  interface ProvidedContext {
    template: Template;
  }
}

export default async function setup(project: TestProject) {
  if (!project.name.endsWith("server")) return project.provide("template", await embeddedTemplate());

  const given = process.env.TEST_DATABASE_URL;
  const server = given ? { url: given, stop: async () => {} } : await startCluster(findPostgres()!);
  try {
    const { template, drop } = await serverTemplate(server.url);
    project.provide("template", template);
    return () => drop().finally(server.stop);
  } catch (error) {
    await server.stop();
    throw error;
  }
}
