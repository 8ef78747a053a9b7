import { installBrowser } from "./browser.mjs";
import { installDependencies, installTestRunners, run, tool } from "./tasks.mjs";

installDependencies();
installTestRunners();
await installBrowser();
run(process.execPath, ["scripts/build.mjs"]);
run(tool("vitest"), ["run"], { stdio: "inherit" });
run(tool("playwright"), ["test"], { stdio: "inherit" });
