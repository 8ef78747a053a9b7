import { type Cohort, cohorts } from "@/db/schema/reliability";
import type { Choices } from "@/server/contract/replies/comparison";
import type { ComparisonQuery } from "@/server/contract/requests/inquiries";
import { cohortName, line } from "@/server/contract/wording";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import type { Snapshot } from "@/server/reporting/snapshot";
import { workKey } from "./pairing";

// The best-tried. Any other cohort is compared from its own page.
const OPTIONS_MAX = 200;

type Asked = Pick<ComparisonQuery, "by"> & { a?: string; b?: string };

/** What can be compared. A side that was not given is filled with the best-tried rival at the same work. */
export async function selectChoices(snapshot: Snapshot, { by, ...asked }: Asked): Promise<Choices> {
  const valueFor = (cohort: Cohort): string | null => (by === "model" ? cohort.dimensions.model : cohort.id);
  const all = (await loadSubjects(snapshot, cohorts, snapshot.projects)).filter(valueFor);
  const tried = sortBy(all, ({ allTime, id }) => [-allTime.passed - allTime.failed, id]);
  const places = new Map(tried.map((cohort, place) => [cohort, place]));
  const contests = [...groupBy(tried, workKey).values()].flatMap((same) => {
    const entrants = distinct(same.map(valueFor));
    const second = same.find((cohort) => valueFor(cohort) === entrants[1]);
    return second ? { entrants, place: places.get(second) ?? 0 } : [];
  });
  // A comparison is only as good as its thinner side.
  const rivalries = sortBy(contests, ({ place }) => [place]).map(({ entrants }) => entrants);
  const values = distinct(tried.map(valueFor));
  const rivalOf = (side: string | undefined): string | undefined =>
    [...(rivalries.find((same) => !side || same.includes(side)) ?? []), ...values].find(
      (value) => value !== side,
    );
  const a = asked.a ?? rivalOf(asked.b);
  const b = asked.b ?? rivalOf(a);
  const offered = new Set([a, b, ...values.slice(0, OPTIONS_MAX)]);
  const options =
    by === "model"
      ? values.filter((value) => offered.has(value)).map((value) => ({ value, label: value }))
      : all
          .filter(({ id }) => offered.has(id))
          .map((cohort) => ({ value: cohort.id, label: labelCohort(cohort) }));
  return { options: sortBy(options, ({ label, value }) => [label, value]), a, b };
}

function labelCohort({ project, dimensions }: Cohort): string {
  const { resource, capability, harness, config } = dimensions;
  const where = resource?.startsWith(`${project}/`) ? resource : line(project, resource);
  return line(
    cohortName(dimensions),
    where,
    capability,
    harness && `harness ${harness}`,
    config && `config ${config}`,
  );
}
