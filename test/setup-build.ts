import { buildCommand, buildWeb, installTestRunners } from "@/scripts/tasks.mjs";

export default async function setup() {
  installTestRunners();
  await buildCommand();
  await buildWeb();
}
