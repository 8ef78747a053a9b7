const Z = 1.959963984540054;

export type Interval = [low: number, high: number];

/** The 95% Wilson score interval. Null when there is nothing to count. */
export function wilsonInterval(passed: number, count: number): Interval | null {
  if (count === 0) return null;
  const centre = (passed + Z ** 2 / 2) / (count + Z ** 2);
  const margin = (Z * Math.sqrt((passed * (count - passed)) / count + Z ** 2 / 4)) / (count + Z ** 2);
  return [passed === 0 ? 0 : centre - margin, passed === count ? 1 : centre + margin];
}
