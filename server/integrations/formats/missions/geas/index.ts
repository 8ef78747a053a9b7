import type { Series } from "@/server/integrations/formats/missions/draft";
import type { Folder } from "@/server/integrations/formats/missions/folder";
import { unreadable } from "@/server/integrations/formats/reading";
import { readV1 } from "./v1";
import { readV3 } from "./v3";

export function geasMount(folder: Folder): string | null {
  const markers = [
    "run-state.yaml",
    "state/run.json",
    "state/events.jsonl",
    "ledger/events.jsonl",
    "debts.json",
  ];
  const inMissions = folder.folders("missions").some((path) => folder.has(`${path}/spec.json`));
  if (inMissions || markers.some((marker) => folder.has(marker))) return ".geas";
  return folder.has("spec.json") && folder.name.startsWith("mission-")
    ? `.geas/missions/${folder.name}`
    : null;
}

export function readGeas(series: Series): void {
  const { folder } = series;
  if (folder.has(".geas/run-state.yaml")) {
    readV3(series);
    return;
  }
  const states = folder.folders(".geas/missions").map((path) => `${path}/mission-state.json`);
  const marker = [".geas/events.jsonl", ".geas/debts.json", ...states].find((path) => folder.has(path));
  if (marker)
    throw unreadable(
      folder.root,
      `${marker} marks Geas layout v2, which is not supported. Layouts v1 and v3 are.`,
    );
  readV1(series);
}
