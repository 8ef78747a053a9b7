import { execFileSync } from "node:child_process";
import { buildSync } from "esbuild";
import { packagePath } from "@/db/package";
import { folderWith } from "@/test/command";
import { READERS } from "@/test/readers";
import { COVERAGE_READERS } from "./coverage-files";
import type { Figure, Part } from "./figure";
import type { Benched, Measured } from "./reader";
import { formatMs } from "./timing";

// Bundled, so that no compiler's memory is counted.
const BUNDLE = packagePath("node_modules", ".cache", "bench", "reader.mjs");

export const measure: Part = () => measureReaders(READERS);

export const measureCoverage: Part = () => measureReaders(COVERAGE_READERS);

async function* measureReaders(readers: Record<string, Benched>): AsyncGenerator<Figure> {
  buildSync({
    entryPoints: [packagePath("bench", "reader.ts")],
    outfile: BUNDLE,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  for (const [name, { usual, unit, sample }] of Object.entries(readers)) {
    const [small, large] = [folderWith(sample(usual)), folderWith(sample(10 * usual))];
    const { smallMs = NaN, largeMs = NaN, addedMib: smallMib } = run(name, small, large);
    const largeMib = run(name, large).addedMib;
    const what = `${name}, ${(10 * usual).toLocaleString("en")} ${unit}`;
    yield {
      what: `${what}: processor time`,
      measured: formatMs(largeMs),
      against: `${formatMs(smallMs)} for a tenth`,
      ratio: largeMs / smallMs,
      target: { atMost: 12 },
    };
    yield {
      what: `${what}: added peak memory`,
      measured: `${largeMib.toFixed(0)} MiB`,
      against: `${smallMib.toFixed(0)} MiB for a tenth`,
      ratio: largeMib / smallMib,
      target: { atMost: 10 },
    };
  }
}

function run(...args: string[]): Measured {
  return JSON.parse(execFileSync(process.execPath, [BUNDLE, ...args], { encoding: "utf8" }));
}
