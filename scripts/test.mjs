import { installBrowser } from "./browser.mjs";
import { installDependencies, installTestRunners, run, tool } from "./tasks.mjs";

await installDependencies();
await installTestRunners();
await installBrowser();
await run(process.execPath, ["scripts/build.mjs"]);
await run(tool("vitest"), ["run"], { stdio: "inherit" });
await run(tool("playwright"), ["test"], { stdio: "inherit" });
