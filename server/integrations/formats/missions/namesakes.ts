// A mission's key is unique in its project, so two runs of one name would each replace the other.

import { Problem } from "@/server/contract/problem";
import type { EvidenceInput } from "@/server/contract/records/record";
import { groupBy } from "@/server/lib/collections";

type HeadInput = Extract<EvidenceInput, { type: "mission" }>;

/** A mission of a reading that the project has from another folder. `from` names that folder. */
export type Namesake = { key: string; from: string };

export function listHeads(records: EvidenceInput[]): HeadInput[] {
  return records.filter((record) => record.type === "mission");
}

export function isOfAny(missions: Namesake[]): (record: EvidenceInput) => boolean {
  const keys = new Set(missions.map(({ key }) => key));
  return (record) => "mission" in record && keys.has(record.mission ?? "");
}

export function refuseRepeatedKeys(records: EvidenceInput[]): void {
  const seen = new Map<string, HeadInput>();
  for (const head of listHeads(records)) {
    const first = seen.get(head.mission) ?? head;
    if (first.id !== head.id) {
      throw new Problem(
        "invalid_input",
        `${first.series} and ${head.series} each hold a mission named ${head.mission}, and one would replace the other. Read them into different projects.`,
      );
    }
    seen.set(head.mission, head);
  }
}

/**
 * The missions that the project has from a folder of another name, which their series tells.
 * A folder that was only renamed or copied brings evidence that the project has already, and gives none.
 */
export async function findNamesakes(
  records: EvidenceInput[],
  known: { key: string; series: string | null }[],
  hasAny: (parts: EvidenceInput[]) => Promise<boolean>,
): Promise<Namesake[]> {
  const seriesOf = new Map(known.map(({ key, series }) => [key, series]));
  const suspects = listHeads(records).flatMap(({ mission: key, series }) => {
    const from = seriesOf.get(key);
    return from && from !== series ? { key, from } : [];
  });
  const found = [];
  for (const own of groupBy(suspects, ({ from }) => from).values()) {
    const parts = records.filter(isOfAny(own)).filter(({ type }) => type !== "mission");
    if (!(await hasAny(parts))) found.push(...own);
  }
  return found;
}
