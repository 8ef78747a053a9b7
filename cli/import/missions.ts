import { Option } from "commander";
import { unlessUnseen } from "@/cli/known";
import { requireProject } from "@/cli/options";
import type { Client } from "@/client";
import type { MissionFormat } from "@/server/contract/records/mission/folder";
import { plural } from "@/server/contract/wording";
import { missionFormats, readMissionFolder } from "@/server/integrations/formats/missions";
import type { CollectOptions } from "@/server/integrations/formats/missions/collect";
import { joinReadings } from "@/server/integrations/formats/reading";
import { distinct } from "@/server/lib/collections";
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
    async read({ paths, project, options, client }): Promise<Imported> {
      const reading = { ...options, project: requireProject(project), now: Date.now() * 1000 };
      const joined = joinReadings(
        paths.map((path) => readMissionFolder(path, options.format ? format : null, reading)),
      );
      const heads = joined.records.filter((record) => record.type === "mission");
      const key = heads.at(-1)?.mission ?? "";
      return {
        ...joined,
        // A whole reading of one folder says nothing of another's.
        source: `${format}:${distinct(heads.map(({ series }) => series)).join(", ")}`,
        summary: async () => [
          `Read ${plural(heads.length, "mission")}.`,
          (await isRetracted(client, reading.project, key))
            ? `${key} was retracted, and importing the same records does not bring it back. Import it into another project.`
            : `\`ewb report KEY\` prints the reports of one, such as ${key}.`,
        ],
      };
    },
  };
}

async function isRetracted(client: Client | undefined, project: string, key: string): Promise<boolean> {
  const known = await unlessUnseen(client?.get("missions", key, { project }));
  return known?.item.reasons.some(({ code }) => code === "record_retracted") ?? false;
}
