import { Option } from "commander";
import { requireProject } from "@/cli/options";
import type { MissionFormat } from "@/server/evidence/mission/folder";
import { plural } from "@/server/evidence/wording";
import { missionFormats, readMissionFolder } from "@/server/sources/missions";
import type { CollectOptions } from "@/server/sources/missions/collect";
import { joinReadings } from "@/server/sources/reading";
import type { Imported, ImportFormat } from "./format";

const COLLECT_OPTIONS = [
  new Option("--phase <id>", "collect: read only the tasks of this phase"),
  new Option("--from-git", "collect: add the repository's last commits"),
  new Option("--from-session", "collect: add the saved agent state"),
  new Option("--all", "collect: use every source"),
];

export function missionFolder(format: MissionFormat): ImportFormat<CollectOptions & { format?: string }> {
  return {
    options: format === "collect" ? COLLECT_OPTIONS : [],
    claimsFolder: (path) => missionFormats(path).includes(format),
    async read({ paths, project, options }): Promise<Imported> {
      const reading = { ...options, project: requireProject(project), now: Date.now() * 1000 };
      const joined = joinReadings(
        paths.map((path) => readMissionFolder(path, options.format ? format : null, reading)),
      );
      const keys = joined.records.flatMap((record) => (record.type === "mission" ? record.mission : []));
      return {
        ...joined,
        summary: async () => [
          `Read ${plural(keys.length, "mission")}. \`ewb report KEY\` prints the reports of one, such as ${keys.at(-1)}.`,
        ],
      };
    },
  };
}
