import { evidence } from "./evidence";
import type { ImportFormat } from "./format";
import { junit } from "./junit";

/** Without `--format`, the first to claim a path reads it. */
export const FORMATS: Record<string, ImportFormat> = {
  junit,
  evidence,
};
