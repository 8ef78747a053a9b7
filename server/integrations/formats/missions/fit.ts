import { parseInput } from "@/server/contract/parse";
import { type EvidenceInput, EvidenceRecord } from "@/server/contract/records/record";
import type { Notes } from "@/server/integrations/formats/reading";

type Fields = Record<PropertyKey, unknown>;

/** Makes a valid record of what a reader found: without empty fields, and shortened where it is past a limit. */
export function fit(found: Fields, notes: Notes): EvidenceInput {
  const { payload, ...fields } = found;
  const record = tidy(fields, notes) as Fields;
  if (typeof payload === "string") record.payload = notes.storable(payload, "a file");
  // Only the schema knows which strings are names, and which lists are bounded.
  const issues = EvidenceRecord.safeParse(record).error?.issues ?? [];
  for (const { path } of issues.filter(({ code }) => code === "too_big")) {
    const owner = path.slice(0, -1).reduce((value, name) => value[name] as Fields, record);
    const name = path.at(-1) ?? "";
    const value = owner[name];
    if (typeof value === "string") owner[name] = notes.name(value, "a name");
    if (Array.isArray(value)) owner[name] = notes.list(value, String(name));
  }
  parseInput(EvidenceRecord, record);
  return record as EvidenceInput;
}

function tidy(value: unknown, notes: Notes): unknown {
  if (typeof value === "string") return notes.text(value, "a text");
  if (Array.isArray(value)) return value.filter(isSaid).map((item) => tidy(item, notes));
  if (typeof value !== "object" || value === null) return value;
  const said = Object.entries(value).filter(([, field]) => isSaid(field));
  return Object.fromEntries(said.map(([name, field]) => [name, tidy(field, notes)]));
}

function isSaid(value: unknown): boolean {
  return value !== null && value !== undefined && value !== "";
}
