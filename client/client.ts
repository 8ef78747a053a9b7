import type {
  CommitLookup,
  NewWebhook,
  RepositoryInput,
  RepositoryView,
  WebhookView,
} from "@/server/evidence/jobs";
import type { EvidenceInput } from "@/server/evidence/record";
import { Transport } from "./transport";

export type Receipt = { accepted: number; duplicates: number; watermark: string };

export class Client extends Transport {
  /** All of the records are committed, or none. `import` groups the requests of one import. */
  sendEvidence(records: EvidenceInput[], query?: { import?: string; source?: string }): Promise<Receipt> {
    return this.request("POST", "/evidence", { query, body: records });
  }

  /** The attempts that made these commits, where one is known. */
  lookUpCommits(body: CommitLookup): Promise<{ items: { commit: string; attempt: string }[] }> {
    return this.request("POST", "/commits/lookup", { body });
  }

  repositories(): Promise<{ items: RepositoryView[] }> {
    return this.request("GET", "/repositories");
  }

  addRepository(body: RepositoryInput): Promise<RepositoryView> {
    return this.request("POST", "/repositories", { body });
  }

  removeRepository(id: string): Promise<void> {
    return this.request("DELETE", `/repositories/${encodeURIComponent(id)}`);
  }

  webhooks(): Promise<{ items: WebhookView[] }> {
    return this.request("GET", "/webhooks");
  }

  addWebhook(body: NewWebhook): Promise<{ id: string; secret: string }> {
    return this.request("POST", "/webhooks", { body });
  }

  removeWebhook(id: string): Promise<void> {
    return this.request("DELETE", `/webhooks/${encodeURIComponent(id)}`);
  }
}
