import { buildCommand, buildTypes, buildWeb, installDependencies } from "./tasks.mjs";

await installDependencies();
await buildCommand();
await buildTypes();
await buildWeb();
