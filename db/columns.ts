import { sql } from "drizzle-orm";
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
    index(`${name}_current`).on(table.project, table.id).where(sql`valid_to is null`),
  ];
}
