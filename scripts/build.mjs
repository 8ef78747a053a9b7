import { buildCommand, buildTypes, buildWeb, installDependencies } from "./tasks.mjs";

installDependencies();
await buildCommand();
await buildTypes();
await buildWeb();
