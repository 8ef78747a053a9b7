import type * as z from "zod";
import type { NewProject, NewToken, NewUser, ProjectChange, UserChange } from "@/server/contract/access";
import type {
  CommitLookup,
  CommitOwner,
  NewWebhook,
  RepositoryInput,
  RepositoryView,
  WebhookView,
} from "@/server/contract/jobs";
import type { PolicyFields } from "@/server/contract/policy";
import type { FolderView, NewFolder } from "@/server/contract/records/mission/folder";
import type { ReportKind } from "@/server/contract/records/mission/lessons";
import type { EvidenceInput } from "@/server/contract/records/record";
import type {
  ActionReply,
  AdmissionReply,
  NewTokenReply,
  ProjectReply,
  ReceiptReply,
  TokenReply,
  UserReply,
} from "@/server/contract/replies/answers";
import type { ChangesReply } from "@/server/contract/replies/changes";
import type { ItemReply, Updates } from "@/server/contract/replies/common";
import type { ComparisonReply } from "@/server/contract/replies/comparison";
import type {
  Check,
  PartStatus,
  RebuildReply,
  RetentionReply,
  RetractionPreview,
} from "@/server/contract/replies/maintenance";
import type { OverviewReply } from "@/server/contract/replies/overview";
import type { TrialReply } from "@/server/contract/replies/policies";
import type { ChangeAudit, SearchReply } from "@/server/contract/replies/search";
import type { ActionInput, AdmissionRequest } from "@/server/contract/requests/action";
import type {
  ChangesQuery,
  ComparisonQuery,
  OverviewQuery,
  SearchQuery,
} from "@/server/contract/requests/inquiries";
import type { ExportQuery, Retention, Retraction } from "@/server/contract/requests/maintenance";
import type { ListQuery, Moment, ReportQuery, UpdatesQuery } from "@/server/contract/requests/query";
import type { ListName, Lists, Page } from "./lists";
import { type Query, Transport } from "./transport";

/** A method for each endpoint. A refusal is thrown as an `ApiError`. */
export class Client extends Transport {
  /** All of the records are committed, or none. `import` groups the requests of one import. */
  sendEvidence(
    records: EvidenceInput[],
    query?: { import?: string; source?: string; dryRun?: boolean },
  ): Promise<ReceiptReply> {
    return this.request("POST", "/evidence", { query, body: records });
  }

  list<Name extends ListName>(name: Name, query: ListQuery = {}): Promise<Page<Name>> {
    return this.request("GET", `/${name}`, { query });
  }

  /** Every item of a list, page by page, all from the first page's snapshot. */
  async *each<Name extends ListName>(name: Name, query: ListQuery = {}): AsyncGenerator<Lists[Name]["item"]> {
    let cursor = query.cursor;
    do {
      const page = await this.list(name, { ...query, cursor });
      yield* page.items;
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }

  get<Name extends ListName>(
    name: Name,
    id: string,
    query: Moment = {},
  ): Promise<ItemReply<Lists[Name]["detail"]>> {
    return this.request("GET", `/${name}/${encodeURIComponent(id)}`, { query });
  }

  async payload(entryId: string): Promise<string> {
    return (await this.send("GET", `/activity/${encodeURIComponent(entryId)}/payload`)).text;
  }

  overview(query: Partial<OverviewQuery> = {}): Promise<OverviewReply> {
    return this.request("GET", "/overview", { query });
  }

  search(query: z.input<typeof SearchQuery>): Promise<SearchReply> {
    return this.request("GET", "/search", { query });
  }

  /** Who made a change, what it was allowed to do then, what verified it, and who accepted it. */
  audit(attemptId: string, query: Moment = {}): Promise<ItemReply<ChangeAudit>> {
    return this.request("GET", `/verifications/${encodeURIComponent(attemptId)}/audit`, { query });
  }

  changes(query: z.input<typeof ChangesQuery>): Promise<ChangesReply> {
    return this.request("GET", "/changes", { query });
  }

  compare(query: z.input<typeof ComparisonQuery>): Promise<ComparisonReply> {
    return this.request("GET", "/compare", { query });
  }

  /** Whether anything has come since a watermark. */
  updates(query: z.input<typeof UpdatesQuery>): Promise<Updates> {
    return this.request("GET", "/updates", { query });
  }

  admission(body: z.input<typeof AdmissionRequest>): Promise<AdmissionReply> {
    return this.request("POST", "/admission", { body });
  }

  /** A denial or a conflict is returned, not thrown: look at `state`. */
  act(body: ActionInput): Promise<ActionReply> {
    return this.request("POST", "/actions", { body });
  }

  lookUpAction(requestId: string): Promise<ActionReply> {
    return this.request("GET", `/actions/${encodeURIComponent(requestId)}`);
  }

  /** What a project's levels would have been under these fields. It writes nothing. */
  tryPolicy(project: string, body: PolicyFields): Promise<TrialReply> {
    return this.request("POST", `/policies/${encodeURIComponent(project)}/trial`, { body });
  }

  listProjects(): Promise<ProjectReply[]> {
    return this.items("/projects");
  }

  createProject(body: z.input<typeof NewProject>): Promise<ProjectReply> {
    return this.request("POST", "/projects", { body });
  }

  changeProject(key: string, body: z.input<typeof ProjectChange>): Promise<ProjectReply> {
    return this.request("PATCH", `/projects/${encodeURIComponent(key)}`, { body });
  }

  /** Only a sample can be removed. */
  removeProject(key: string): Promise<void> {
    return this.request("DELETE", `/projects/${encodeURIComponent(key)}`);
  }

  listTokens(): Promise<TokenReply[]> {
    return this.items("/tokens");
  }

  createToken(body: z.input<typeof NewToken>): Promise<NewTokenReply> {
    return this.request("POST", "/tokens", { body });
  }

  revokeToken(id: string): Promise<void> {
    return this.request("DELETE", `/tokens/${encodeURIComponent(id)}`);
  }

  listUsers(): Promise<UserReply[]> {
    return this.items("/users");
  }

  createUser(body: z.input<typeof NewUser>): Promise<UserReply> {
    return this.request("POST", "/users", { body });
  }

  changeUser(login: string, body: z.input<typeof UserChange>): Promise<UserReply> {
    return this.request("PATCH", `/users/${encodeURIComponent(login)}`, { body });
  }

  /** A link that signs this person in once. */
  async createSignInLink(login: string): Promise<string> {
    const { path } = await this.request<{ path: string }>("POST", `/users/${encodeURIComponent(login)}/link`);
    return this.url + path;
  }

  /** The attempts that made these commits, where one is known. */
  lookUpCommits(body: CommitLookup): Promise<{ items: CommitOwner[] }> {
    return this.request("POST", "/commits/lookup", { body });
  }

  listRepositories(): Promise<RepositoryView[]> {
    return this.items("/repositories");
  }

  addRepository(body: RepositoryInput): Promise<RepositoryView> {
    return this.request("POST", "/repositories", { body });
  }

  removeRepository(id: string): Promise<void> {
    return this.request("DELETE", `/repositories/${encodeURIComponent(id)}`);
  }

  listFolders(): Promise<FolderView[]> {
    return this.items("/folders");
  }

  addFolder(body: z.input<typeof NewFolder>): Promise<FolderView> {
    return this.request("POST", "/folders", { body });
  }

  removeFolder(id: string): Promise<void> {
    return this.request("DELETE", `/folders/${encodeURIComponent(id)}`);
  }

  /** A report of a mission, by its id or key, as the text of a JSON or Markdown file. */
  async report(mission: string, kind: ReportKind, query: z.input<typeof ReportQuery> = {}): Promise<string> {
    return (await this.send("GET", `/missions/${encodeURIComponent(mission)}/reports/${kind}`, { query }))
      .text;
  }

  /** The issue draft of accepted feedback, as Markdown. */
  async draft(proposalId: string): Promise<string> {
    return (await this.send("GET", `/proposals/${encodeURIComponent(proposalId)}/draft`)).text;
  }

  listWebhooks(): Promise<WebhookView[]> {
    return this.items("/webhooks");
  }

  addWebhook(body: z.input<typeof NewWebhook>): Promise<{ id: string; secret: string }> {
    return this.request("POST", "/webhooks", { body });
  }

  removeWebhook(id: string): Promise<void> {
    return this.request("DELETE", `/webhooks/${encodeURIComponent(id)}`);
  }

  /** The file, as a response to read as a stream or whole. */
  export(query: ExportQuery): Promise<Response> {
    return this.download("GET", "/export", { query });
  }

  publicKey(): Promise<{ publicKey: string; pem: string }> {
    return this.request("GET", "/export/key");
  }

  previewRetraction(entryId: string, action: Retraction): Promise<RetractionPreview> {
    return this.request("GET", `/activity/${encodeURIComponent(entryId)}/retraction`, { query: { action } });
  }

  status(): Promise<PartStatus[]> {
    return this.items("/status");
  }

  retention(project?: string): Promise<RetentionReply[]> {
    return this.items("/retention", { project });
  }

  setRetention(key: string, body: Retention): Promise<void> {
    return this.request("PUT", `/projects/${encodeURIComponent(key)}/retention`, { body });
  }

  rebuild(key: string): Promise<RebuildReply> {
    return this.request("POST", `/projects/${encodeURIComponent(key)}/rebuild`);
  }

  async doctor(project?: string): Promise<Check[]> {
    return (await this.request<{ items: Check[] }>("POST", "/doctor", { query: { project } })).items;
  }

  backup(): Promise<Response> {
    return this.download("POST", "/backup");
  }

  private async items<Item>(path: string, query?: Query): Promise<Item[]> {
    return (await this.request<{ items: Item[] }>("GET", path, { query })).items;
  }
}
