import type { MissionFormat } from "@/server/contract/records/mission/folder";
import type { ReportKind } from "@/server/contract/records/mission/lessons";
import { type FolderOptions, readMissionFolder } from "@/server/integrations/formats/missions";
import { groupBy } from "@/server/lib/collections";
import { DAY, formatTime, MINUTE, micros } from "@/server/lib/time";
import { toMarkdown } from "@/server/reporting/markdown";
import { buildReport } from "@/server/reporting/missions/reports";
import type { Entry } from "@/server/rules/entry";
import type { Mission } from "@/server/rules/missions/mission";
import { deriveMissionState } from "@/server/rules/missions/state";
import { tallyMission } from "@/server/rules/missions/tally";
import { folderWith } from "./command";
import { NOW, sent } from "./history";
import { freshId, type Sendable } from "./records";

// Later than any file in the fixtures and the corpus, and than the files' own times.
const READ_AT = Math.max(Date.now() * 1000, micros("2026-12-01T00:00:00Z"));

/** A part of the mission "m1", unless it names another. */
export function part(type: string, key: string, fields: object = {}) {
  return { type, id: freshId("x"), mission: "m1", key, ...fields };
}

export function head(fields: object = {}) {
  return { type: "mission", id: freshId("x"), mission: "m1", ...fields };
}

export const task = (key: string, status = "completed", fields: object = {}) =>
  part("task", key, { status, owner: "coder", ...fields });

export const review = (fields: object) => part("review", freshId("r"), fields);

/** A time in the day before the tests' present. */
export const minute = (count: number) => formatTime(NOW - DAY + count * MINUTE);

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

function missionsIn(entries: Entry[]): Mission[] {
  return [...groupBy(entries, ({ subject }) => subject).values()].map(
    (history) => deriveMissionState(history).mission,
  );
}

/** Some missions of one series, and the reports of any of them: by default the last. */
function seriesOf(missions: Mission[]) {
  const mission = (key?: string) => missions.findLast((each) => each.key === (key ?? each.key))!;
  const full = (kind: ReportKind, key?: string, range: object = {}) =>
    buildReport(kind, {
      mission: mission(key),
      series: missions.map(tallyMission),
      asOf: formatTime(NOW),
      since: null,
      until: null,
      ...range,
    });
  return {
    missions,
    mission,
    /** As a reader of the JSON sees it. */
    report: (kind: ReportKind, key?: string, range?: object) =>
      JSON.parse(JSON.stringify(full(kind, key, range).values)),
    markdown: (kind: ReportKind, key?: string) => toMarkdown(full(kind, key).title, full(kind, key).blocks),
  };
}

export const given = (...records: Sendable[]) => seriesOf(missionsIn(sent(records)));

/** A folder of these files. What is not text is written as JSON, which is YAML too. */
export function folderOf(files: Record<string, unknown>) {
  const written = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === "string" ? content : JSON.stringify(content),
  ]);
  return folderWith(Object.fromEntries(written));
}

export function readingOf(
  format: MissionFormat,
  folder: string | Record<string, unknown>,
  options: Partial<FolderOptions> = {},
) {
  return readMissionFolder(typeof folder === "string" ? folder : folderOf(folder), format, {
    project: "shop",
    now: READ_AT,
    ...options,
  });
}

export function read(...request: Parameters<typeof readingOf>) {
  const reading = readingOf(...request);
  const entries = sent(reading.records).map((entry) => ({ ...entry, position: READ_AT + DAY }));
  return { ...reading, ...seriesOf(missionsIn(entries)) };
}
