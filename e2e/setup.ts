import { buildCommand, buildWeb } from "@/scripts/tasks.mjs";
import { embeddedTemplate } from "@/test/templates";

export default async function setup() {
  await buildCommand();
  await buildWeb();
  await embeddedTemplate();
}
