import { readFileSync } from "node:fs";
import { join } from "node:path";
import { orNull } from "@/cli/agent/state";
import type { Adapter } from "@/server/integrations/agents/adapter";

export function hasSharedHook({ key, settings }: Adapter, root: string): boolean {
  return Boolean(
    orNull(() => readFileSync(join(root, settings.shared), "utf8"))?.includes(`"ewb hook ${key}`),
  );
}
