import { stringify } from "csv-stringify/sync";
import * as z from "zod";
import type { Reason } from "@/server/contract/reasons";
import type { ExportHead } from "@/server/contract/replies/maintenance";
import { inert } from "@/server/contract/wording";
import type { Writer } from "./writer";

const OPTIONS = { record_delimiter: "windows", quoted_match: /[\r\n]/, escape_formulas: true } as const;

/** In every row, so that a row that is copied out still says when it was true. */
const SNAPSHOT_COLUMNS: Record<string, (head: ExportHead) => unknown> = {
  "snapshot.watermark": ({ snapshot }) => snapshot.watermark,
  "snapshot.asOf": ({ snapshot }) => snapshot.asOf,
  "snapshot.historical": ({ snapshot }) => snapshot.historical,
  "snapshot.partial": ({ snapshot }) => snapshot.partial,
  "snapshot.degraded": ({ snapshot }) =>
    snapshot.sources
      .filter(({ state }) => state !== "current")
      .map(({ name, state, project }) => `${project ? `${project}/` : ""}${name}: ${state}`)
      .join("; "),
  "snapshot.classification": ({ classification }) => classification,
};

/** The columns follow from the schema, so they are the same whatever the rows hold. */
export function csvWriter(item: z.ZodType): Writer {
  const paths = listFieldPaths(item);
  return {
    type: "text/csv; charset=utf-8; header=present",
    opening: () => line([...paths.map((path) => path.join(".")), ...Object.keys(SNAPSHOT_COLUMNS)]),
    row: (row, head) =>
      line([
        ...paths.map((path) => valueAt(row, path)),
        ...Object.values(SNAPSHOT_COLUMNS).map((of) => of(head)),
      ]),
    between: "",
    closing: () => "",
  };
}

function listFieldPaths(schema: z.core.$ZodType): string[][] {
  if (schema instanceof z.ZodNullable || schema instanceof z.ZodOptional)
    return listFieldPaths(schema.unwrap());
  if (!(schema instanceof z.ZodObject)) return [[]];
  return Object.entries(schema.shape).flatMap(([name, field]) =>
    listFieldPaths(field).map((path) => [name, ...path]),
  );
}

function valueAt(row: unknown, path: string[]): unknown {
  const value = path.reduce((parent, name) => (parent as Record<string, unknown> | null)?.[name], row);
  return path.at(-1) === "reasons" && Array.isArray(value)
    ? value.map(({ code }: Reason) => code).join(" ")
    : value;
}

function line(values: unknown[]): string {
  return stringify([values.map(toCell)], OPTIONS);
}

function toCell(value: unknown): string | number | null {
  if (value === null || value === undefined) return null;
  if (typeof value === "number") return value;
  return (typeof value === "string" ? value : JSON.stringify(value)).replace(/[^\t\r\n]+/g, inert);
}
