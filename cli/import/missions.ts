import { Option } from "commander";
import { badUsage } from "@/cli/failure";
import { unlessUnseen } from "@/cli/known";
import { requireProject } from "@/cli/options";
import type { Client } from "@/client";
import { PAGE_ROWS_MAX } from "@/server/contract/limits";
import type { MissionFormat } from "@/server/contract/records/mission/folder";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { MissionItem } from "@/server/contract/replies/missions";
import { plural } from "@/server/contract/wording";
import { missionFormats, readMissionFolder } from "@/server/integrations/formats/missions";
import type { CollectOptions } from "@/server/integrations/formats/missions/collect";
import {
  findNamesakes,
  listHeads,
  refuseRepeatedKeys,
} from "@/server/integrations/formats/missions/namesakes";
import { joinReadings } from "@/server/integrations/formats/reading";
import { distinct } from "@/server/lib/collections";
import { splitIntoRequests } from "./batches";
import type { Imported, ImportFormat } from "./format";

const COLLECT_OPTIONS = [
  new Option("--phase <id>", "collect: read only the tasks of this phase"),
  new Option("--from-git", "collect: add the repository's last commits"),
  new Option("--from-session", "collect: add the saved agent state"),
  new Option("--all", "collect: use every source"),
];

export function missionFolder(
  format: MissionFormat,
): ImportFormat<CollectOptions & { format?: string; replace?: boolean }> {
  return {
    options: format === "collect" ? COLLECT_OPTIONS : [],
    claimsFolder: (path) => missionFormats(path).includes(format),
    async read({ paths, project, options, client }): Promise<Imported> {
      const reading = { ...options, project: requireProject(project), now: Date.now() * 1000 };
      const joined = joinReadings(
        paths.map((path) => readMissionFolder(path, options.format ? format : null, reading)),
      );
      refuseRepeatedKeys(joined.records);
      if (client && !options.replace) await refuseNamesakes(client, reading.project, joined.records);
      const heads = listHeads(joined.records);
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

async function refuseNamesakes(client: Client, project: string, records: EvidenceInput[]): Promise<void> {
  const known = (await unlessUnseen(listMissions(client, project))) ?? [];
  const [namesake] = await findNamesakes(records, known, async (parts) => {
    for (const batch of splitIntoRequests(parts))
      if ((await client.sendEvidence(batch, { dryRun: true })).duplicates > 0) return true;
    return false;
  });
  if (!namesake) return;
  throw badUsage(
    `${project} has a mission named ${namesake.key} from ${namesake.from}, which this folder's would replace. Import it into another project, or give --replace if it is the same run.`,
  );
}

async function listMissions(client: Client, project: string): Promise<MissionItem[]> {
  const all = [];
  for await (const mission of client.each("missions", { project, limit: PAGE_ROWS_MAX })) all.push(mission);
  return all;
}

async function isRetracted(client: Client | undefined, project: string, key: string): Promise<boolean> {
  const known = await unlessUnseen(client?.get("missions", key, { project }));
  return known?.item.reasons.some(({ code }) => code === "record_retracted") ?? false;
}
