import { pathToFileURL } from "node:url";
import { findCheckout } from "@/cli/agent/checkout";
import { requireProject } from "@/cli/options";
import type { EvidenceInput } from "@/server/evidence/record";
import { plural } from "@/server/evidence/wording";
import { readSarif } from "@/server/sources/sarif/read";
import { lastWritten, loadFiles } from "./files";
import type { Imported, ImportFormat } from "./format";
import { findRevision } from "./revision";

export const sarif: ImportFormat = {
  claimsFile: (head, path) =>
    /\.sarif(?:\.json)?$/i.test(path) ||
    (/^\s*\{/.test(head) && /"runs"\s*:\s*\[/.test(head) && /"(?:driver|ruleId|\$schema)"\s*:/.test(head)),

  async read({ paths, options, project }): Promise<Imported> {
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
    return { ...reading, source, summary: async () => reading.records.flatMap(describe) };
  },
};

function describe(record: EvidenceInput): string[] {
  if (record.type !== "scan") return [];
  const { tool, counts, results } = record;
  return [
    `${tool}: ${plural(counts?.results ?? 0, "result")}, ${results.length.toLocaleString("en")} open, ${counts?.suppressed} suppressed.`,
  ];
}
