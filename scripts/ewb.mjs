// `ewb` in a checkout: first installs and builds what this command needs.
import { buildCommand, buildWeb, installDependencies } from "./tasks.mjs";

const [command, ...args] = process.argv.slice(2);

await installDependencies();
await buildCommand();
if (command === "serve" && !args.some((arg) => ["--dev", "--help", "-h"].includes(arg))) await buildWeb();

// npm runs a script in the package's root, but paths and git must follow where the user stands.
if (process.env.npm_lifecycle_event === "ewb") process.chdir(process.env.INIT_CWD);
await import("../dist/ewb.js");
