import { type SQL, sql } from "drizzle-orm";
import { type Finding, findings } from "@/db/schema/sentinel";
import { among } from "@/server/ledger/sql";
import { spans, stateRows, type View } from "@/server/ledger/state";

const SEVERITY_RANK = sql.raw("array_position(array['critical', 'high', 'medium', 'low'], severity)");

export const GRAVEST_FIRST = sql`order by ${SEVERITY_RANK}, opened_at, id`;
export const AFFECTS_AUTHORITY = sql`severity in ('critical', 'high') and observation->>'covers' is not null`;

/** Gravest first. */
export function loadOpenFindings(
  view: View,
  projects: string[],
  where: SQL = sql`true`,
  limit?: number,
): Promise<Finding[]> {
  return stateRows(view, findings, sql`${openIn(view, projects, where)} limit ${limit ?? null}`);
}

export function affectingAuthority(view: View, projects: string[]): SQL {
  return openIn(view, projects, AFFECTS_AUTHORITY);
}

/** Read through an index of open findings alone, so the cost does not grow with history. */
function openIn(view: View, projects: string[], where: SQL): SQL {
  return sql`select * from ${findings}
    where state <> 'resolved' and ${spans(findings, view)} and ${among(findings.project, projects)} and ${where}
    ${GRAVEST_FIRST}`;
}
