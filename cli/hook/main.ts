// The installed hook starts here and not at `ewb`, since it runs before every tool call.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { COHORT_OPTIONS } from "@/cli/agent/cohort";
import { type HookOptions, handleHook } from "./handle";

const texts = Object.fromEntries(
  [...COHORT_OPTIONS, "project"].map((name) => [name, { type: "string" as const }]),
);
const { values } = parseArgs({ options: { ...texts, enforce: { type: "boolean" } }, allowPositionals: true });
void handleHook(readFileSync(0, "utf8"), values as HookOptions);
