import type { ReactNode } from "react";
import { Field, Hidden } from "@/components/field";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import type { Facets } from "@/server/contract/replies/common";
import { FILTER_NAMES } from "@/server/contract/requests/query";
import { capitalised, words } from "@/server/contract/wording";
import { fieldClock, wallClock, zoneName } from "@/server/lib/zone";

const CHOSEN = [
  "project",
  "state",
  "severity",
  "level",
  "freshness",
  "gaps",
  "debt",
  "resource",
  "capability",
  "agent",
  "model",
  "mission",
];
const CODES = ["state", "severity", "freshness", "gaps", "debt", "outcome", "verdict"];
// A whole commit would crowd the rest of the strip out.
const QUOTED_MAX = 24;
// Nobody picks from a longer list, so the value is typed.
const CHOICES_MAX = 200;
const TIMES = ["since", "until"];

export type FilterOptions = { facets: Facets; filters: string[]; sorts: readonly string[] };

/** The filters in force, by name. */
export function activeFilters({ params }: Scene): string[] {
  return ["project", ...FILTER_NAMES].filter((name) => params[name] !== undefined);
}

export function filterLabel({ params, zone }: Scene, name: string): string {
  const value = params[name] ?? "";
  if (TIMES.includes(name)) return `${name} ${wallClock(value, zone).slice(0, 16)} ${zoneName(value, zone)}`;
  const special: Record<string, string> = {
    q: `“${value.length > QUOTED_MAX ? `${value.slice(0, QUOTED_MAX - 1)}…` : value}”`,
    cohort: "one cohort",
    subject: "one subject",
    span: "in its window",
  };
  return special[name] ?? `${name} ${CODES.includes(name) ? words(value) : value}`;
}

export function FilterMenu({ scene, facets, filters, sorts }: FilterOptions & { scene: Scene }): ReactNode {
  const { params, zone, snapshot } = scene;
  const offered = CHOSEN.filter((name) => name === "project" || filters.includes(name));
  const typed = offered.filter(
    (name) => (name === "mission" && !facets[name]) || (facets[name]?.length ?? 0) > CHOICES_MAX,
  );
  const selects = offered.filter((name) => !typed.includes(name) && (facets[name]?.length || params[name]));
  const times = TIMES.filter((name) => filters.includes(name));
  const replaced = Object.fromEntries(
    [...selects, ...typed, ...times, "sort", "cursor", "after"].map((name) => [name, null]),
  );
  return (
    <details className="filters" key={JSON.stringify(params)}>
      <summary className="button">Filter</summary>
      <form action={`/${scene.view}`}>
        <Hidden values={{ ...params, ...replaced }} />
        {selects.map((name) => (
          <Field key={name} label={capitalised(name)}>
            <Choice name={name} value={params[name]} options={facets[name] ?? []} />
          </Field>
        ))}
        {typed.map((name) => (
          <Field key={name} label={capitalised(name)}>
            <input name={name} maxLength={256} defaultValue={params[name]} />
          </Field>
        ))}
        {times.map((name) => (
          <Field key={name} label={`${capitalised(name)} (${zoneName(snapshot.asOf, zone)})`}>
            <input
              type="datetime-local"
              name={name}
              step="1"
              defaultValue={params[name] && fieldClock(params[name], zone)}
            />
          </Field>
        ))}
        {sorts[0] !== "priority" && (
          <Field label="Order">
            <select name="sort" defaultValue={params.sort ?? ""}>
              {sorts.flatMap((sort, index) => [
                <option key={sort} value={index === 0 ? "" : sort}>{`By ${sort}`}</option>,
                <option key={`-${sort}`} value={`-${sort}`}>{`By ${sort}, reversed`}</option>,
              ])}
            </select>
          </Field>
        )}
        <div>
          <button type="submit" className="button primary">
            Apply
          </button>
        </div>
      </form>
    </details>
  );
}

function Choice({
  name,
  value,
  options,
}: {
  name: string;
  value?: string;
  options: Facets[string];
}): ReactNode {
  const all =
    value && !options.some((option) => option.value === value) ? [{ value, count: 0 }, ...options] : options;
  return (
    <select name={name} defaultValue={value ?? ""}>
      <option value="">Any</option>
      {all.map((option) => (
        <option key={option.value} value={option.value}>
          {`${CODES.includes(name) ? capitalised(words(option.value)) : option.value}${option.count === null ? "" : ` (${option.count})`}`}
        </option>
      ))}
    </select>
  );
}

export function FilterChips({ scene, ignored }: { scene: Scene; ignored: string[] }): ReactNode {
  const active = activeFilters(scene);
  if (active.length === 0) return null;
  // An outcome is counted inside a cohort or a period, and means nothing without one.
  const without = (name: string): Record<string, null> => ({
    [name]: null,
    ...(name === "cohort" && { span: null }),
    ...(["cohort", "since"].every((each) => each === name || !active.includes(each)) && {
      outcome: null,
      verdict: null,
    }),
  });
  return (
    <div className="chips inset row">
      {active.map((name) => (
        <Link key={name} className="chip" href={paths.list(scene, without(name))}>
          <span className="unseen">Remove the filter </span>
          {filterLabel(scene, name)}
          {ignored.includes(name) && " (has no effect here)"} <span aria-hidden="true">×</span>
        </Link>
      ))}
      <ClearFilters scene={scene} />
    </div>
  );
}

export function ClearFilters({ scene }: { scene: Scene }): ReactNode {
  return <Link href={paths.view(scene, scene.view, { project: null })}>Clear filters</Link>;
}
