import { installBrowser } from "./browser.mjs";
import { installDependencies, run, tool } from "./tasks.mjs";

installDependencies();
await installBrowser();
run(process.execPath, ["scripts/build.mjs"]);
run(tool("vitest"), ["run"], { stdio: "inherit" });
run(tool("playwright"), ["test"], { stdio: "inherit" });
