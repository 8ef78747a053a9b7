import { compareKeys, countLeading, distinct, type SortKey, sortBy } from "@/server/lib/collections";
import type { Where } from "@/server/rules/store";

/** Groups rows under keys, and keeps each group in order. A row without a key is left out. */
export type Index<Row> = { keys: (row: Row) => unknown[]; order: (row: Row) => SortKey };

/** The current rows of one table. An index is built when it is first used, so that a long replay stays linear. */
export class MemoryTable<Row extends { id: string }> {
  readonly rows = new Map<string, Row>();
  private readonly groups = new Map<Index<Row>, Map<unknown, Row[]>>();
  private readonly byField = new Map<string, Index<Row>>();

  put(row: Row): void {
    const before = this.rows.get(row.id);
    this.rows.set(row.id, row);
    for (const [index, groups] of this.groups) {
      if (before)
        for (const group of groupsWith(before, index, groups)) group.splice(group.lastIndexOf(before), 1);
      insert(row, index, groups);
    }
  }

  find(where: Where<Row>): Row[] {
    const conditions = Object.entries(where);
    const tests = conditions.map(([field, wanted]) => ({ field, meets: toTest(wanted) }));
    const fits = (row: Row): boolean => tests.every(({ field, meets }) => readField(row, field).some(meets));
    return sortBy(this.narrow(conditions).filter(fits), ({ id }) => [id]);
  }

  group(index: Index<Row>, key: unknown): readonly Row[] {
    return this.groupsOf(index).get(key) ?? [];
  }

  groupsIn(index: Index<Row>): readonly Row[][] {
    return [...this.groupsOf(index).values()];
  }

  /** A store holds one project, so a condition on that narrows nothing. */
  private narrow(conditions: [string, unknown][]): Row[] {
    const [field, wanted] = conditions.find(([name]) => name !== "project") ?? [];
    if (!field) return [...this.rows.values()];
    const index = this.byField.get(field) ?? { keys: (row) => readField(row, field), order: () => [] };
    this.byField.set(field, index);
    const groups = this.groupsOf(index);
    const keys = isRange(wanted) ? [...groups.keys()].filter(toTest(wanted)) : asList(wanted);
    return distinct(keys.flatMap((key) => groups.get(key) ?? []));
  }

  private groupsOf(index: Index<Row>): Map<unknown, Row[]> {
    const known = this.groups.get(index);
    if (known) return known;
    const groups = new Map<unknown, Row[]>();
    for (const row of this.rows.values()) insert(row, index, groups);
    this.groups.set(index, groups);
    return groups;
  }
}

/** How many rows of a group come no later than this key. */
export function countUpTo<Row>(group: readonly Row[], key: SortKey, { order }: Index<Row>): number {
  return countLeading(group, (row) => compareKeys(order(row), key) <= 0);
}

function insert<Row>(row: Row, index: Index<Row>, groups: Map<unknown, Row[]>): void {
  for (const group of groupsWith(row, index, groups))
    group.splice(countUpTo(group, index.order(row), index), 0, row);
}

function groupsWith<Row>(row: Row, index: Index<Row>, groups: Map<unknown, Row[]>): Row[][] {
  return index.keys(row).map((key) => {
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    return group;
  });
}

function readField(row: object, field: string): unknown[] {
  const path = field.split(".");
  const value = path.reduce<unknown>(
    (inside, name) => (inside as Record<string, unknown> | null)?.[name],
    row,
  );
  if (path.length === 1) return asList(value);
  return [
    typeof value === "string" ? value : value === null || value === undefined ? "" : JSON.stringify(value),
  ];
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

function isRange(wanted: unknown): wanted is { not: unknown } | { from: number } {
  return typeof wanted === "object" && wanted !== null && !Array.isArray(wanted);
}

function toTest(wanted: unknown): (value: unknown) => boolean {
  if (isRange(wanted))
    return (value) =>
      value !== null && ("from" in wanted ? (value as number) >= wanted.from : value !== wanted.not);
  const allowed = new Set(asList(wanted));
  return (value) => allowed.has(value);
}
