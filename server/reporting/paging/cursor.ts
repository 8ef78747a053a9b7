import { createHmac, timingSafeEqual } from "node:crypto";
import { Problem } from "@/server/contract/problem";
import type { ListQuery } from "@/server/contract/requests/query";
import type { SortKey } from "@/server/lib/collections";
import type { Pinned } from "@/server/reporting/snapshot";

/** Where a list left off. It grants nothing: each page is authorized again. */
export type Cursor = { caller: string; list: string; query: ListQuery; pinned: Pinned; after: SortKey };

/** Where a later page of a view begins, at any instant and for any reader. */
export type Bookmark = { list: string; sort?: string; after: SortKey };

export function seal(secret: string, content: Cursor | Bookmark): string {
  const text = Buffer.from(JSON.stringify(content)).toString("base64url");
  return `${text}.${signCursor(secret, text)}`;
}

export function unseal<Content extends Cursor | Bookmark>(secret: string, sealed: string): Content {
  const [text = ""] = sealed.split(".");
  const given = Buffer.from(sealed);
  const expected = Buffer.from(`${text}.${signCursor(secret, text)}`);
  if (given.length !== expected.length || !timingSafeEqual(given, expected))
    throw badCursor("was altered or cut off");
  return JSON.parse(Buffer.from(text, "base64url").toString());
}

export function badCursor(complaint: string): Problem {
  return new Problem("invalid_cursor", `The cursor ${complaint}. Start again from the first page.`, {
    field: "cursor",
  });
}

function signCursor(secret: string, text: string): string {
  return createHmac("sha256", secret).update(text).digest("base64url");
}
