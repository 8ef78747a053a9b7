import type { ExportHead } from "@/server/contract/replies/maintenance";
import { inert } from "@/server/contract/wording";
import type { RenderRow } from "./page";

/** How one format spells a file, piece by piece. */
export type Writer = {
  type: string;
  opening(head: ExportHead): string;
  row: RenderRow;
  between: string;
  closing(nextCursor: string | null): string;
};

/** Reads back as the same value, and is safe to print. */
export function toJson(value: unknown): string {
  return inert(JSON.stringify(value));
}

export const JSON_WRITER: Writer = {
  type: "application/json",
  opening: (head) => `${toJson(head).slice(0, -1)},"items":[\n`,
  row: toJson,
  between: ",\n",
  closing: (nextCursor) => `\n],"nextCursor":${toJson(nextCursor)}}\n`,
};
