import { buildCommand, buildWeb } from "@/scripts/tasks.mjs";

export default async function setup() {
  await buildCommand();
  await buildWeb();
}
