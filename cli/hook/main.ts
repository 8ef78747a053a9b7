// A person's own hook starts here and not at `ewb`, since it runs before every tool call.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { COHORT_OPTIONS } from "@/cli/agent/cohort";
import { ADAPTERS } from "@/server/integrations/agents/adapters";
import { claudeCode } from "@/server/integrations/agents/claude-code";
import { handleHook } from "./handle";
import type { HookOptions } from "./hook";
import { hasSharedHook } from "./settings";

const typed = (type: "string" | "boolean", names: string[]): Record<string, { type: typeof type }> =>
  Object.fromEntries(names.map((name) => [name, { type }]));
const { values, positionals } = parseArgs({
  options: {
    ...typed("string", [...COHORT_OPTIONS, "project", "check-timeout"]),
    ...typed("boolean", ["enforce", "grant", "check"]),
  },
  allowPositionals: true,
});
const adapter = ADAPTERS.find(({ key }) => key === positionals[0]) ?? claudeCode;
const options = { ...values, checkTimeout: Number(values["check-timeout"]) || undefined } as HookOptions;
const input = readFileSync(0, "utf8");
// The team's hook may have come with a pull, and two would record all work twice.
if (!hasSharedHook(adapter, process.env.CLAUDE_PROJECT_DIR ?? ".")) void handleHook(adapter, input, options);
