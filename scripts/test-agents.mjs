import { join } from "node:path";
import { installDependencies, ROOT, run, tool } from "./tasks.mjs";

await installDependencies();
await installDependencies("test/agents");
// Claude Code's script moves its program, which came as a package, into place.
await run(process.execPath, ["install.cjs"], {
  cwd: join(ROOT, "test/agents/node_modules/@anthropic-ai/claude-code"),
});
await run(process.execPath, ["scripts/build.mjs"]);
await run(tool("vitest"), ["run", "--project", "agents", ...process.argv.slice(2)], {
  env: { ...process.env, TEST_AGENTS: "1" },
  stdio: "inherit",
});
