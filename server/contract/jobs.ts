import * as z from "zod";
import { DAY, parseDuration } from "@/server/lib/time";
import {
  Cadence,
  Commit,
  Count,
  Duration,
  listOf,
  Name,
  oneOf,
  ProjectKey,
  type Severity,
  Text,
  Zone,
} from "./fields";
import { REQUEST_RECORDS_MAX } from "./limits";
import { GoalRecord } from "./records/proof";
import type { OverviewReply } from "./replies/overview";
import { CHECK_VERDICTS } from "./verdicts";

const Arguments = z
  .array(Text, { error: 'must be a list of arguments, such as ["npm", "test"]; no shell reads it' })
  .refine(([program]) => Boolean(program), "must begin with a program");

const Glob = Name.refine((glob) => !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(glob), "must stay inside the repository");

const REF = /^[^\s:~^?*[\\+-][^\s:~^?*[\\]*$/;

export const GoalFile = z.strictObject({
  key: z.string().trim().pipe(Name),
  ...GoalRecord.pick({
    version: true,
    title: true,
    severity: true,
    capability: true,
    cadence: true,
    freshFor: true,
  }).shape,
  command: Arguments,
  setup: Arguments.nullish(),
  junit: Glob.nullish(),
  jest: Glob.nullish(),
  output: oneOf(["go", "cargo"]).nullish(),
  coverage: Glob.nullish(),
  heldOut: Name.regex(REF, "must be the name of a git ref").nullish(),
  timeout: Duration.refine((text) => (parseDuration(text) ?? 0) <= DAY, "must be at most a day").default(
    "PT10M",
  ),
  protect: listOf(Name).nullish(),
  tests: listOf(Name).nullish(),
  carry: listOf(Glob).nullish(),
});
export type GoalFile = z.output<typeof GoalFile>;

export const NewRepository = z.strictObject({
  project: ProjectKey,
  resource: Name,
  path: Text.regex(/^\//, "must be an absolute path on the machine that runs the worker"),
  branch: Name.regex(REF, "must be the name of a branch"),
  fetch: z
    .boolean()
    .default(false)
    .describe("Follow the branch of the remote `origin`, fetched every minute"),
  after: Commit.nullish().describe(
    "Each change by an agent that lands after this commit is checked. Default: from now on",
  ),
  history: Count.max(1000)
    .nullish()
    .describe("How many of the agents' latest changes before that to check too"),
});
export type NewRepository = z.output<typeof NewRepository>;

export type RepositoryInput = z.input<typeof NewRepository>;

export const RepositoryView = z.object({
  id: z.string(),
  project: z.string(),
  resource: z.string(),
  path: z.string(),
  branch: z.string(),
  fetch: z.boolean(),
  commit: z.string().nullable().describe("The branch's tip when its goal files were last read"),
  goals: z.array(z.string()),
  problem: z.string().nullable().describe("Why the last reading was refused"),
});
export type RepositoryView = z.output<typeof RepositoryView>;

export const WEBHOOK_FORMATS = ["standard", "slack"] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

export const WEEKLY_CADENCE = "0 9 * * 1";

const Weekly = z.strictObject({
  cadence: Cadence.default(WEEKLY_CADENCE).describe("A cron expression"),
  zone: Zone.default("UTC").describe("Of the cadence, and of the report's dates"),
});
export type Weekly = z.output<typeof Weekly>;

export const NewWebhook = z.strictObject({
  project: ProjectKey,
  url: Text.trim().pipe(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
  format: z
    .enum(WEBHOOK_FORMATS)
    .nullish()
    .describe("Default: `slack` for an address of Slack's incoming webhooks, and else `standard`"),
  weekly: Weekly.nullish().describe("Also send it the overview of the last seven days, at these times"),
});
export type NewWebhook = z.output<typeof NewWebhook>;

export const CommitLookup = z.strictObject({
  project: ProjectKey,
  commits: z
    .array(Commit)
    .max(REQUEST_RECORDS_MAX)
    .describe("Each a hash, or `patch:` and the id of a patch"),
});
export type CommitLookup = z.output<typeof CommitLookup>;

export const CommitOwner = z.object({
  commit: z.string(),
  attempt: z.string(),
  agent: z.string().nullable(),
  ownClaim: z.boolean().describe("Only the agent's own token says so"),
  round: z.int().describe("Of its last check. 0 if it has had none"),
  verdict: z.enum(CHECK_VERDICTS).nullable(),
});
export type CommitOwner = z.output<typeof CommitOwner>;

export const DELIVERY_STATES = ["delivered", "failed", "uncertain"] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];

/** An address may itself be a secret, so the start of its id tells two webhooks on one host apart. */
export function receiverName({ host, webhook }: { host: string; webhook: string }): string {
  return `${host} (webhook ${webhook.slice("whk_".length).slice(0, 6)})`;
}

export const WebhookView = z.object({
  id: z.string(),
  project: z.string(),
  url: z.string(),
  format: z.enum(WEBHOOK_FORMATS),
  weekly: z.object({ cadence: z.string(), zone: z.string() }).nullable(),
  gone: z.boolean().describe("The receiver answered 410, so nothing more is sent"),
  deliveries: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        state: z.enum(DELIVERY_STATES),
        detail: z.string(),
        tries: z.int(),
        triedAt: z.string(),
        retryAt: z.string().nullable(),
      }),
    )
    .describe("The latest, newest first"),
});
export type WebhookView = z.output<typeof WebhookView>;

/** What a webhook is told. It holds no payload. */
export type Notice = {
  type:
    | "finding.opened"
    | "finding.escalated"
    | "finding.unsuppressed"
    | "finding.resolved"
    | "autonomy.revoked"
    | "autonomy.requalified";
  timestamp: string;
  data: {
    project: string;
    subject: { kind: "finding" | "cohort"; id: string };
    title: string;
    /** The agent and its model, if it is about one. A message that an earlier release queued lacks the field. */
    agent?: string | null;
    severity: Severity;
    state: string;
    /** When that was the state. A retry can arrive much later. */
    asOf: string;
    url: string;
  };
};

/** The weekly report, as a webhook gets it. */
export type WeeklyReport = {
  type: "report.weekly";
  timestamp: string;
  data: {
    project: string;
    title: string;
    asOf: string;
    url: string;
    markdown: string;
    overview: OverviewReply;
  };
};
