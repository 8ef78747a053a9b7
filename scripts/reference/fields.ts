/** The part of JSON Schema that the API's schemas use. */
export type Schema = {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  description?: string;
  format?: string;
  pattern?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema | boolean;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
} & Partial<
  Record<`${"min" | "max"}${"imum" | "Length" | "Items"}` | `exclusive${"Min" | "Max"}imum`, number>
>;

/** One place in a value, with each form that it may take there. */
export type Field = { parent: string | null; required: boolean; description?: string; forms: Schema[] };

/** Every place in a schema by its path, such as `items[].cohort.model`. One of several tagged objects is `<tag>`. */
export function fieldsOf(root: Schema, named: Record<string, Schema> = {}): Map<string, Field> {
  const fields = new Map<string, Field>();

  function visit(schema: Schema, path: string, parent: string | null, required: boolean): void {
    const field = fields.get(path) ?? { parent, required, forms: [] };
    fields.set(path, field);
    field.description ??= schema.description;
    const target = named[schema.$ref?.split("/").at(-1) ?? ""];
    const members = target ? [target] : (schema.anyOf ?? schema.oneOf ?? schema.allOf);
    for (const member of members ?? []) {
      const tag = schema.oneOf && tagOf(member);
      if (tag) visit(member, `${path}<${tag}>`, path, false);
      else visit(member, path, parent, required);
    }
    if (members) return;
    field.forms.push(schema);
    for (const [name, child] of Object.entries(schema.properties ?? {}))
      visit(child, path ? `${path}.${name}` : name, path, schema.required?.includes(name) ?? false);
    if (typeof schema.items === "object") visit(schema.items, `${path}[]`, path, false);
    if (typeof schema.additionalProperties === "object")
      visit(schema.additionalProperties, `${path}.*`, path, false);
  }

  visit(root, "", null, true);
  return fields;
}

export function tagOf({ properties = {} }: Schema): string | undefined {
  return Object.values(properties).find((each) => typeof each.const === "string")?.const as
    | string
    | undefined;
}

export function valuesOf(form: Schema): unknown[] | undefined {
  return form.const === undefined ? form.enum : [form.const];
}
