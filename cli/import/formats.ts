import { check } from "./check";
import { evidence } from "./evidence";
import type { ImportFormat } from "./format";
import { git } from "./git";
import { junit } from "./junit";
import { missionFolder } from "./missions";
import { sarif } from "./sarif";

/** Without `--format`, the first to claim a path reads it. */
export const FORMATS: Record<string, ImportFormat> = {
  geas: missionFolder("geas"),
  guild: missionFolder("guild"),
  wazir: missionFolder("wazir"),
  collect: missionFolder("collect"),
  junit,
  sarif,
  check,
  git,
  evidence,
};
