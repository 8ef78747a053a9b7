import { readFileSync } from "node:fs";
import { join } from "node:path";
import { placeCoverage } from "@/server/integrations/formats/coverage/places";
import { readCoverage } from "@/server/integrations/formats/coverage/read";
import type { Benched } from "./reader";

const LINES = Array.from({ length: 500 }, (_, at) => at + 1);

/** `record` gives one source file's part, and the sample has as many of those as fill it. */
function coverage(start: string, record: (path: string) => string, end = ""): Benched {
  const pathOf = (n: number): string => `src/part${n % 100}/module${n}.js`;
  const countIn = (bytes: number): number => Math.ceil(bytes / record(`/ci/${pathOf(1000)}`).length);
  return {
    usual: 10,
    unit: "MB",
    sample: (mb) => ({
      report:
        start +
        Array.from({ length: countIn(mb * 1e6) }, (_, n) => record(`/ci/${pathOf(n)}`)).join("") +
        end,
    }),
    read(folder): { records: unknown[] } {
      const bytes = readFileSync(join(folder, "report"));
      const paths = Array.from({ length: countIn(bytes.length) }, (_, n) => pathOf(n));
      return { records: [...placeCoverage([readCoverage({ path: "report", bytes })], folder, paths)] };
    },
  };
}

const each = (line: (number: number) => string): string => LINES.map(line).join("");

export const COVERAGE_READERS = {
  LCOV: coverage("", (path) => `SF:${path}\n${each((n) => `DA:${n},${n % 7}\n`)}end_of_record\n`),
  Cobertura: coverage(
    "<coverage>",
    (path) => `<class filename="${path}">${each((n) => `<line number="${n}" hits="${n % 7}"/>\n`)}</class>`,
    "</coverage>",
  ),
  "Go's profile": coverage("mode: set\n", (path) => each((n) => `${path}:${n}.2,${n + 1}.3 1 ${n % 2}\n`)),
};
