import { buildCommand, buildWeb, installTestRunners } from "@/scripts/tasks.mjs";

export default async function setup() {
  await installTestRunners();
  await buildCommand();
  await buildWeb();
}
