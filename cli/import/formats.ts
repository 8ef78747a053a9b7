import { evidence } from "./evidence";
import type { ImportFormat } from "./format";
import { git } from "./git";
import { junit } from "./junit";
import { sarif } from "./sarif";

/** Without `--format`, the first to claim a path reads it. */
export const FORMATS: Record<string, ImportFormat> = {
  junit,
  sarif,
  git,
  evidence,
};
