export type Work = () => unknown;

export async function timeMs(work: Work): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times each in turn, round after round, so that a busy spell of the machine falls on all alike. */
export async function inTurn<Name extends string>(
  works: Record<Name, Work>,
  { rounds, warmUps = 3 }: { rounds: number; warmUps?: number },
): Promise<Record<Name, number[]>> {
  const named = Object.entries<Work>(works).map(([name, work]) => ({ name, work, times: [] as number[] }));
  for (let round = -warmUps; round < rounds; round++) {
    for (const { work, times } of named) {
      const took = await timeMs(work);
      if (round >= 0) times.push(took);
    }
  }
  return Object.fromEntries(named.map(({ name, times }) => [name, times])) as Record<Name, number[]>;
}

/** By nearest rank. */
export function percentile(values: number[], percent: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil((percent / 100) * sorted.length) - 1] ?? Number.NaN;
}

export function median(values: number[]): number {
  return percentile(values, 50);
}

export function formatMs(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
}
