import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { instant, key, type Row, VERSIONED, versionIndex } from "@/db/columns";
import type { Link } from "@/server/contract/fields";
import type {
  DeliveryState,
  GoalFile,
  Notice,
  WebhookFormat,
  Weekly,
  WeeklyReport,
} from "@/server/contract/jobs";
import type { MissionFormat } from "@/server/contract/records/mission/folder";
import type { GoalGap } from "@/server/contract/records/source";
import type { Micros } from "@/server/lib/time";
import { projects } from "./access";

/** Which of a branch's changes the runner checks. */
export type Landings = {
  /** When it was registered. Release 0.1.0 did not note that. */
  since?: Micros;
  /** The last commit from before then, or null if there is none. It is looked for at the first reading. */
  after?: string | null;
  /** How many of the agents' earlier changes are still to be queued. */
  history?: number;
  /** The tip and the latest attempt at the last reading. */
  seen?: string;
};

/** Where an admin lets the runner execute. */
export const repositories = pgTable("repositories", {
  id: key().primaryKey(),
  project: key()
    .notNull()
    .references(() => projects.key),
  resource: text().notNull(),
  path: text().notNull(),
  branch: text().notNull(),
  fetch: boolean().notNull(),
  /** The branch's tip when its goal files were last read. */
  commit: text(),
  /** From the last reading that was good. */
  goals: jsonb().$type<GoalFile[]>().notNull(),
  problem: text(),
  gap: text().$type<GoalGap>(),
  checkedAt: instant(),
  landings: jsonb().$type<Landings>().notNull().default({}),
});
export type Repository = typeof repositories.$inferSelect;

/** Where an admin has the worker read missions from. */
export const folders = pgTable("folders", {
  id: key().primaryKey(),
  project: key()
    .notNull()
    .references(() => projects.key),
  path: text().notNull(),
  format: text().$type<MissionFormat>(),
  resource: text(),
  cadence: text().notNull(),
  dueAt: instant().notNull(),
  readAt: instant(),
  problem: text(),
  /** The name of its source. Null only until the next reading of a folder that release 0.1.0 registered. */
  source: text(),
  /** The keys of the missions that it holds. No other folder of the project is read for these. */
  missions: jsonb().$type<string[]>().notNull().default([]),
});
export type FolderSource = typeof folders.$inferSelect;

export const webhooks = pgTable("webhooks", {
  id: key().primaryKey(),
  project: key()
    .notNull()
    .references(() => projects.key),
  url: text().notNull(),
  format: text().$type<WebhookFormat>().notNull().default("standard"),
  secret: text().notNull(),
  /** Where links in its messages lead. */
  workbenchUrl: text().notNull(),
  /** The receiver answered 410. */
  gone: boolean().notNull(),
  /** The receiver asked to be left alone until then. */
  heldUntil: instant(),
  /** The ledger has been searched for news up to this position. */
  position: instant().notNull(),
  weekly: jsonb().$type<Weekly>(),
  /** When the next weekly report is due. */
  reportAt: instant(),
});
export type Webhook = typeof webhooks.$inferSelect;

export type Tasks = {
  /** Without a commit, the tip of the branch when the job starts. */
  proof: {
    repository: string;
    goal: string;
    commit?: string;
    pinned?: boolean;
    request?: string;
    /** Its place among the goal's proofs, for a confirmation or a bisection. */
    order?: { commitTime: string; requestedAt: string };
    cause: Link;
  };
  verification: { repository: string; commit: string; cause: Link };
  /** Without a base, the commit has none before it. */
  check: { repository: string; base?: string; commit: string; round: number; history: boolean };
  probe: { repository: string; base: string; commit: string };
  notification: { webhook: string; notice: Notice | WeeklyReport };
};
export type JobKind = keyof Tasks;

/** A finished job stays for a while, so that its id keeps the same work from being queued twice. */
export const jobs = pgTable(
  "jobs",
  {
    id: key().primaryKey(),
    project: key().notNull(),
    kind: text().$type<JobKind>().notNull(),
    subject: key().notNull(),
    task: jsonb().$type<Tasks[JobKind]>().notNull(),
    state: text({ enum: ["queued", "running", "done"] }).notNull(),
    /** When it may start; while it runs, when its lease ends; then, when it ended. */
    dueAt: instant().notNull(),
    /** With the id, this names the lease. */
    tries: integer().notNull().default(0),
  },
  (t) => [index("jobs_due").on(t.state, t.dueAt)],
);
export type Job<Kind extends JobKind = JobKind> = {
  [Each in Kind]: Omit<typeof jobs.$inferSelect, "kind" | "task"> & { kind: Each; task: Tasks[Each] };
}[Kind];

/** The webhook that a job's message is for. */
export const RECEIVER = sql<string>`${jobs.task}->>'webhook'`;

export const deliveries = pgTable(
  "deliveries",
  {
    ...VERSIONED,
    webhook: key().notNull(),
    host: text().notNull(),
    title: text().notNull(),
    state: text().$type<DeliveryState>().notNull(),
    detail: text().notNull(),
    tries: integer().notNull(),
    retryAt: instant(),
    /** Its webhook was removed before it was delivered. */
    dropped: boolean().notNull().default(false),
    entry: text().notNull(),
  },
  (t) => [
    versionIndex("deliveries", t),
    index("deliveries_latest").on(t.webhook, t.validFrom).where(sql`valid_to is null`),
  ],
);
export type Delivery = Row<typeof deliveries>;
