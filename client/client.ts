import type { EvidenceInput } from "@/server/evidence/record";
import { Transport } from "./transport";

export type Receipt = { accepted: number; duplicates: number; watermark: string };

export class Client extends Transport {
  /** All of the records are committed, or none. `import` groups the requests of one import. */
  sendEvidence(records: EvidenceInput[], query?: { import?: string; source?: string }): Promise<Receipt> {
    return this.request("POST", "/evidence", { query, body: records });
  }
}
