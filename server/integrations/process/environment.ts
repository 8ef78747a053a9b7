import { GIT_LOCATION } from "@/server/integrations/git/git";

const WORKBENCH_SECRETS = /^(?:EWB_(?!URL$).*|AUTH_.*|DATABASE_URL|PGPASSWORD)$/;
/** By these the hook inside an agent finds the same workbench as the command that started it. */
const HOOK_SETTINGS = /^EWB_(?:DATA_DIR|CACHE_DIR|PROJECT|HOOK_TIMEOUT_MS)$/;
/** What the server or its launcher set for itself. With NODE_ENV=production, npm would skip the test tools. */
const WORKBENCH_SETTINGS =
  /^(?:NODE_ENV|PORT|_*NEXT_.*|npm_(?:package|lifecycle)_.*|npm_config_local_prefix)$/;
/** Set when this process is itself under Node's test runner. It makes `node --test` run nothing. */
const TEST_CONTEXT = /^NODE_TEST_CONTEXT$/;
const FORGE_TOKENS = /^(?:GITHUB_TOKEN|GH_TOKEN)$/;

function without(...patterns: RegExp[]): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !patterns.some((pattern) => pattern.test(name)),
  );
  return Object.fromEntries(kept) as NodeJS.ProcessEnv;
}

/** An agent that held the verifier's credential could pass its own work. */
export function agentEnvironment(): NodeJS.ProcessEnv {
  const hooks = Object.entries(process.env).filter(([name]) => HOOK_SETTINGS.test(name));
  return { ...without(WORKBENCH_SECRETS), ...Object.fromEntries(hooks) };
}

/** A goal runs code that an agent wrote. `CI` keeps test runners out of their watch mode. */
export function goalEnvironment(): NodeJS.ProcessEnv {
  return {
    ...without(WORKBENCH_SECRETS, WORKBENCH_SETTINGS, TEST_CONTEXT, FORGE_TOKENS, GIT_LOCATION),
    CI: "true",
  };
}
