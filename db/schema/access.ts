import { boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { instant, key } from "@/db/columns";
import { CLASSIFICATIONS, type PersonRole, ROLES } from "@/server/contract/access";

/** Raise it when the folds come to give other rows for the same entries. Older state is rebuilt at the next start. */
export const STATE_VERSION = 2;

export const projects = pgTable("projects", {
  key: key().primaryKey(),
  classification: text({ enum: CLASSIFICATIONS }).notNull(),
  sample: boolean().notNull(),
  createdAt: instant().notNull(),
  /** Only a sample is ever removed. */
  removedAt: instant(),
  sweptAt: instant(),
  /** How long payloads are kept. Null is for ever. */
  payloadDays: integer(),
  stateVersion: integer()
    .notNull()
    .$default(() => STATE_VERSION),
  rebuiltAt: instant(),
  /** Why the last rebuild failed, until one succeeds. */
  rebuildError: text(),
});
export type Project = typeof projects.$inferSelect;

export const users = pgTable("users", {
  id: key().primaryKey(),
  login: key().notNull().unique(),
  passwordHash: text(),
  admin: boolean().notNull(),
  disabled: boolean().notNull().default(false),
  roles: jsonb().$type<Record<string, PersonRole>>().notNull(),
  /** A session carries this number, so raising it signs the person out everywhere. */
  sessionEpoch: integer().notNull().default(0),
  createdAt: instant().notNull(),
  seenAt: instant(),
  /** When the visit before the present one ended. */
  lastVisitAt: instant(),
});
export type User = typeof users.$inferSelect;

export const tokens = pgTable("tokens", {
  id: key().primaryKey(),
  name: text().notNull(),
  hash: text().notNull().unique(),
  role: text({ enum: ROLES }).notNull(),
  projects: jsonb().$type<string[]>().notNull(),
  agent: text(),
  createdAt: instant().notNull(),
  revokedAt: instant(),
});
export type Token = typeof tokens.$inferSelect;

export const signInLinks = pgTable("sign_in_links", {
  hash: text().primaryKey(),
  userId: key()
    .notNull()
    .references(() => users.id),
  expiresAt: instant().notNull(),
});

export const signInTries = pgTable(
  "sign_in_tries",
  { login: key().notNull(), at: instant().notNull() },
  (t) => [index("sign_in_tries_login").on(t.login)],
);

/** Made on first use, and shared by every process on the database. */
export const secrets = pgTable("secrets", {
  name: text().primaryKey(),
  value: text().notNull(),
});
