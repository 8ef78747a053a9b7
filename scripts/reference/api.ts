import * as z from "zod";
import { explain, REASON_CODES } from "@/server/contract/reasons";
import { EvidenceRecord } from "@/server/contract/records/record";
import { ActionRequest } from "@/server/contract/requests/action";
import { distinct } from "@/server/lib/collections";
import { type Field, fieldsOf, type Schema, tagOf, valuesOf } from "./fields";
import { code, codes, page, table } from "./markdown";
import { type Document, queryOf, schemaIn } from "./openapi";

export function recordsPage(): string {
  return page(
    "Records and actions",
    "A field that is not required may be left out. An unknown field is refused. [The API](../cli-and-api.md#send-evidence) shows how to send them.",
    "## Records",
    ...unionTables(EvidenceRecord),
    "## Actions",
    ...unionTables(ActionRequest),
  );
}

export function endpointsPage({ paths, components }: Document): string {
  const routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => {
      const query = [...fieldsOf(queryOf(operation))].filter(
        ([, { forms }]) => !forms.some((form) => "not" in form),
      );
      const body = [...fieldsOf(schemaIn(operation.requestBody), components.schemas)];
      return [code(`${method.toUpperCase()} ${path}`), operation.summary, namesOf(query), namesOf(body)];
    }),
  );
  return page(
    "Endpoints",
    "Every route is under `/api/v1`. Required names are bold. `GET /api/v1/openapi.json` has each type and each reply, and [Records](records.md) has the bodies of `/evidence` and `/actions`.",
    table(["Route", "Does", "Query", "Body"], routes),
  );
}

export function reasonsPage(): string {
  const rows = REASON_CODES.toSorted()
    .map(explain)
    .map((each) => [code(each.code), each.text, each.next]);
  return page(
    "Reason codes",
    "A state, a decision or a denied action carries these in `reasons`. The codes are stable; the sentences may be reworded.",
    table(["Code", "Says", "Next step"], rows),
  );
}

/** The fields that every member has, then each member's own. */
function unionTables(union: z.ZodType): string[] {
  const members = (schemaOf(union).oneOf ?? []).map((each) => ({ tag: tagOf(each), fields: fieldsOf(each) }));
  const isShared = ([path, field]: [string, Field]): boolean =>
    members.every(({ fields }) => JSON.stringify(fields.get(path)) === JSON.stringify(field));
  return [
    "Each has these fields, and those under its name.",
    fieldTable([...(members[0]?.fields ?? [])].filter(isShared)),
    ...members.flatMap(({ tag, fields }) => [
      `### ${tag}`,
      fieldTable([...fields].filter((each) => !isShared(each))),
    ]),
  ];
}

function fieldTable(fields: [string, Field][]): string {
  const types = new Map(fields.map(([path, field]) => [path, typeOf(field)]));
  const rows = fields
    .filter(([path]) => path && !/(\[\]|\*)$/.test(path))
    .map(([path, { required, description = "", forms }]) => {
      const item = types.get(`${path}[]`);
      const fallback = forms.find((form) => form.default !== undefined)?.default ?? null;
      const need = required ? "yes" : fallback === null ? "" : `default ${code(fallback)}`;
      return [code(path), item ? `list of ${item}` : (types.get(path) ?? ""), need, description];
    });
  return table(["Field", "Type", "Required", "Notes"], rows);
}

function typeOf({ forms }: Field): string {
  const words = forms.flatMap((form) => codes(valuesOf(form) ?? []) || (form.format ?? form.type ?? "any"));
  return distinct(words.filter((word) => word !== "null")).join(" or ");
}

function namesOf(fields: [string, Field][]): string {
  return fields
    .filter(([path]) => /^\w+$/.test(path))
    .map(([path, { required }]) => (required ? `**${code(path)}**` : code(path)))
    .join(", ");
}

function schemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Schema;
}
