import { join } from "node:path";
import { folderWith } from "@/test/command";
import type { Reply } from "./model";

/** How each real agent is pointed at the scripted model, is started so that it may edit, and names its tools. */
export type RealAgent = {
  model: string;
  settings: (url: string, root: string) => Record<string, string>;
  env: (url: string) => Record<string, string>;
  command: string[];
  json: string[];
  write: (root: string, file: string, content: string) => Reply;
  shell: (command: string) => Reply;
};

const OFF = { enabled: false };

export const REAL_AGENTS = {
  "claude-code": {
    model: "claude-opus-5-6",
    settings: () => ({}),
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    }),
    command: ["claude", "-p", "Tidy the cart", "--permission-mode", "acceptEdits", "--allowedTools=Bash"],
    json: ["--output-format", "json"],
    write: (root, file, content) => ({ tool: "Write", input: { file_path: join(root, file), content } }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
  },
  codex: {
    model: "gpt-6.3-astra",
    settings: (url, root) => ({
      ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects."${root}"]
trust_level = "trusted"
`,
    }),
    env: () => ({ SCRIPTED_KEY: "dummy" }),
    command: [
      "codex",
      "exec",
      "--sandbox=workspace-write",
      "--dangerously-bypass-hook-trust",
      "Tidy the cart",
    ],
    json: ["--json"],
    write: (_, file, content) => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${file}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch\n`,
    }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
  },
  "gemini-cli": {
    model: "gemini-2.5-pro",
    settings: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: OFF,
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      }),
    }),
    env: (url) => ({
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    command: ["gemini", "-p", "Tidy the cart", "-m", "gemini-2.5-pro", "--approval-mode", "yolo"],
    json: ["--output-format", "json"],
    write: (root, file, content) => ({ tool: "write_file", input: { file_path: join(root, file), content } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  },
} satisfies Record<string, RealAgent>;

/** Nothing of the tester's but the PATH, a home of its own, and a proxy that lets nothing leave the machine. */
export function isolate(agent: RealAgent, url: string, root: string): Record<string, string> {
  const home = folderWith(agent.settings(url, root));
  return {
    PATH: `${join(import.meta.dirname, "node_modules", ".bin")}:${process.env.PATH}`,
    HOME: home,
    TMPDIR: folderWith(),
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
    ...agent.env(url),
  };
}
