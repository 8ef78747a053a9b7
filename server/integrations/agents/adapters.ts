import type { Adapter } from "./adapter";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { geminiCli } from "./gemini-cli";

export const ADAPTERS: Adapter[] = [claudeCode, codex, geminiCli];
