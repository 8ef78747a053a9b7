import { type SQL, sql } from "drizzle-orm";
import {
  bigint,
  customType,
  type IndexBuilder,
  index,
  type PgColumn,
  uniqueIndex,
} from "drizzle-orm/pg-core";

/** Text that sorts by bytes, on every server and in JavaScript alike. */
export const key = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });

/** A field of a JSON value, as such text. An index compares it far faster than by a language's rules. */
export function keyAt(json: string, field: string): SQL {
  return sql.raw(`((${json}->>'${field}') COLLATE "C")`);
}

// biome-ignore lint/nursery/useExplicitReturnType: the builder's type is Drizzle's to spell.
export const instant = () => bigint({ mode: "number" });

/** A state row holds from one ledger position until another. */
export const VERSIONED = {
  id: key().notNull(),
  project: key().notNull(),
  validFrom: instant().notNull(),
  validTo: instant(),
};

/** A state row as the rules see it, without its span. */
export type Row<Table extends { $inferSelect: object }> = Omit<
  Table["$inferSelect"],
  "validFrom" | "validTo"
>;

type Versioned = Record<keyof typeof VERSIONED, PgColumn>;

export function versionIndex(name: string, table: Versioned): IndexBuilder {
  return uniqueIndex(`${name}_version`).on(table.id, table.validFrom);
}

/** For tables with few subjects, whose current rows are read by project. */
export function subjectIndexes(name: string, table: Versioned): IndexBuilder[] {
  return [
    versionIndex(name, table),
    index(`${name}_current`).on(table.project, table.validFrom).where(sql`valid_to is null`),
  ];
}

/** Finds in one range the rows that a past read needs and that have been closed since. */
export function closedIndex(name: string): IndexBuilder {
  return index(`${name}_closed`)
    .using("gist", sql`int8range(valid_from, valid_to)`)
    .where(sql`valid_to is not null`);
}

/** The columns and fields that a search looks in, as one text. */
export function searched(...parts: string[]): SQL {
  return sql.raw(`((${parts.map((part) => `coalesce(${part}, '')`).join(" || ' ' || ")}) COLLATE "default")`);
}

// Each search reads all that waits to be merged into an inverted index, and one write merges it: by default up to 4 MiB.
export const SHORT_PENDING_LIST = { gin_pending_list_limit: 512 };

export function textIndex(name: string, text: SQL): IndexBuilder {
  return index(`${name}_text`).using("gin", sql`${text} gin_trgm_ops`).with(SHORT_PENDING_LIST);
}
