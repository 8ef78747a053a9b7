import { sql } from "drizzle-orm";
import { type Earned, levels } from "@/db/schema/autonomy";
import { type Cohort, cohorts } from "@/db/schema/reliability";
import type { Finding } from "@/db/schema/sentinel";
import { startsOf, surroundingsOf } from "@/server/ledger/queries/autonomy";
import { type Change, currentRows, rowsAt, type Scope } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import type { Draft } from "@/server/rules/entry";
import { affectsAuthority, covers } from "@/server/rules/sentinel/finding";
import { decide } from "./decide";
import { caseOf, decisionDraft, isNews } from "./decision";

export function cohortsOf(scope: Scope): Promise<Cohort[]> {
  return currentRows(scope, cohorts, sql`project = ${scope.project}`);
}

/** The cohorts that a finding has begun or ceased to cover. */
export async function cohortsUnder(scope: Scope, changed: Change<Finding>[]): Promise<Cohort[]> {
  const effect = (finding: Finding | undefined): Finding["observation"]["covers"] =>
    finding && affectsAuthority(finding) ? finding.observation.covers : null;
  const moved = changed
    .filter(({ before, after }) => JSON.stringify(effect(before)) !== JSON.stringify(effect(after)))
    .flatMap(({ before, after }) => [effect(before), effect(after)]);
  if (moved.length === 0) return [];
  const all = await cohortsOf(scope);
  return all.filter(({ id, dimensions }) => moved.some((cover) => covers(cover, id, dimensions.resource)));
}

/** Decides once for each cohort, and gives an entry for each decision that is news. */
export async function decideCohorts(
  scope: Scope,
  affected: Cohort[],
  worthRecording: (before: Earned, next: Earned) => boolean = () => true,
): Promise<Draft[]> {
  const unique = [...byId(affected).values()];
  if (unique.length === 0) return [];
  const around = (await surroundingsOf(scope, [scope.project], scope.watermark))(scope.project);
  const known = byId(
    await rowsAt(
      scope,
      levels,
      unique.map(({ id }) => id),
    ),
  );
  const fresh = unique.filter(({ id }) => !known.has(id));
  const startOf = await startsOf(
    scope,
    around,
    fresh.map(({ dimensions }) => dimensions),
  );
  return unique.flatMap((cohort) => {
    const given = caseOf(cohort, known.get(cohort.id)?.decision ?? startOf(cohort.dimensions), around);
    const next = decide(given);
    return isNews(given, next) && worthRecording(given.earned, next) ? [decisionDraft(given, next)] : [];
  });
}
