import * as z from "zod";
import { parseRecords, readText } from "@/app/api/v1/body";
import { endpoint } from "@/app/api/v1/endpoint";
import { Name } from "@/server/contract/fields";
import { EvidenceRecord } from "@/server/contract/records/record";
import { ReceiptReply } from "@/server/contract/replies/answers";
import { receive, rehearse } from "@/server/intake/evidence/receive";

export const EVIDENCE = [
  endpoint({
    method: "POST",
    path: "/evidence",
    summary: "Send evidence, as a JSON array or NDJSON. All of it is committed or none",
    query: z.object({
      import: Name.optional().describe("Groups the requests of one import"),
      source: Name.optional().describe("What the import read, such as a file's name"),
      dryRun: z.stringbool().optional().describe("Answer as if, and write nothing"),
    }),
    rawBody: z.array(EvidenceRecord),
    reply: ReceiptReply,
    handle: async ({ db, caller, request, query }) => {
      const origin = query.import ? { id: query.import, label: query.source ?? query.import } : undefined;
      const records = parseRecords(await readText(request));
      return query.dryRun ? rehearse(db, caller, records) : receive(db, caller, records, origin);
    },
  }),
];
