import type { Row } from "./columns";
import { levels, policies } from "./schema/autonomy";
import { deliveries } from "./schema/jobs";
import { sources } from "./schema/ledger";
import { missionSeries, missions, proposals } from "./schema/missions";
import { goals, proofs } from "./schema/proofs";
import { cohorts, days, outcomes, spending } from "./schema/reliability";
import { scanLines, scanResults } from "./schema/scans";
import { findings } from "./schema/sentinel";
import { attempts } from "./schema/verification";

/** The tables that the stages fill, by the names that the rules use for them. */
export const STATE_TABLES = {
  policies,
  sources,
  deliveries,
  proofs,
  goals,
  missions,
  missionSeries,
  proposals,
  attempts,
  outcomes,
  cohorts,
  spending,
  days,
  scanLines,
  scanResults,
  findings,
  levels,
};

export type TableName = keyof typeof STATE_TABLES;

export type Rows = { [Name in TableName]: Row<(typeof STATE_TABLES)[Name]> };
