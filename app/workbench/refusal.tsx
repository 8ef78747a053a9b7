import { redirect, unstable_rethrow } from "next/navigation";
import type { ReactNode } from "react";
import { BadLink, Failed, Missing, Outage } from "@/components/frame/failures";
import { isUnreachable } from "@/db/database";
import { Problem } from "@/server/contract/problem";
import { setPageStatus } from "@/server/maintenance/page-status";
import { type PageRequest, withQuery } from "./request";

/** In place of Next's `notFound`, whose page needs JavaScript. */
export function missing(): never {
  throw new Problem("not_found", "There is no such item in the projects that you can see.");
}

/** The page for whatever was thrown while another was being drawn. */
export function renderRefusal(error: unknown, view: string, { path, params }: PageRequest): ReactNode {
  unstable_rethrow(error);
  const retry = <a href={withQuery(path, params)}>Retry</a>;
  if (isUnreachable(error)) {
    setPageStatus(503);
    return <Outage retry={retry} />;
  }
  if (!(error instanceof Problem)) {
    console.error(error);
    setPageStatus(500);
    return <Failed retry={retry} />;
  }
  const { cursor, after, ...rest } = params;
  // A cursor is its reader's own, so somebody else's link to a later page opens that page as it is now.
  if (error.code === "invalid_cursor" && (cursor || after))
    redirect(withQuery(path, cursor && after ? { ...rest, after } : rest));
  setPageStatus(error.status);
  return error.code === "not_found" ? (
    <Missing what={error.message} />
  ) : (
    <BadLink why={error.message} view={view} />
  );
}
