import { pathToFileURL } from "node:url";
import { findCheckout } from "@/cli/agent/checkout";
import { unlessUnseen } from "@/cli/known";
import { requireProject } from "@/cli/options";
import type { Client } from "@/client";
import { ids } from "@/server/contract/ids";
import type { EvidenceInput } from "@/server/contract/records/record";
import { formatCount, plural } from "@/server/contract/wording";
import { readSarif } from "@/server/integrations/formats/sarif/read";
import { micros } from "@/server/lib/time";
import { lastWritten, loadFiles } from "./files";
import type { Imported, ImportFormat } from "./format";
import { findRevision } from "./revision";

export const sarif: ImportFormat = {
  claimsFile: (head, path) =>
    /\.sarif(?:\.json)?$/i.test(path) ||
    (/^\s*\{/.test(head) && /"runs"\s*:\s*\[/.test(head) && /"(?:driver|ruleId|\$schema)"\s*:/.test(head)),

  async read({ paths, options, project, client }): Promise<Imported> {
    const checkout = await findCheckout(".");
    const resource = options.resource ?? checkout?.resource ?? null;
    const reading = readSarif(await loadFiles(paths), {
      project: requireProject(project),
      resource,
      commit: (await findRevision(options)).commit ?? null,
      occurredAt: new Date(lastWritten(paths)).toISOString(),
      root: pathToFileURL(checkout?.root ?? process.cwd()).href,
    });
    const tools = reading.records.flatMap((record) => (record.type === "scan" ? record.tool : []));
    const source = `sarif:${[resource ?? [], tools].flat().join(":")}`;
    return {
      ...reading,
      source,
      summary: async () =>
        (await Promise.all(reading.records.map((record) => describe(record, client)))).flat(),
    };
  },
};

async function describe(record: EvidenceInput, client: Client | undefined): Promise<string[]> {
  if (record.type !== "scan") return [];
  const { project, tool, counts, results, occurredAt } = record;
  const subject = ids.scan(project, record);
  const known = await unlessUnseen(client?.list("activity", { project, subject, limit: 200 }));
  const later = known?.items.some(
    (entry) =>
      entry.type === "scan" &&
      micros(entry.occurredAt) > micros(occurredAt) &&
      !entry.reasons.some(({ code }) => code === "record_retracted"),
  );
  return [
    `${tool}: ${plural(counts?.results ?? 0, "result")}, ${formatCount(results.length)} open, ${counts?.suppressed} suppressed.`,
    ...(later
      ? [`It is kept as history, and opens no finding: it is dated ${occurredAt}, and a later scan stands.`]
      : []),
  ];
}
