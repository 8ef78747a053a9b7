import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { packagePath } from "@/db/package";

/** Real public files with their right values. They have their own licences, so they lie outside the project. */
const CORPUS = resolve(process.env.TEST_CORPUS_DIR || packagePath("..", "shared", "corpus"));

/** Use as `describe.skipIf(!hasCorpus)`. */
export const hasCorpus = existsSync(CORPUS);

if (!hasCorpus && process.env.CI) throw new Error(`CI needs the corpus at ${CORPUS}, or TEST_CORPUS_DIR.`);

export function corpusPath(...parts: string[]): string {
  return join(CORPUS, ...parts);
}

/** The rows of a tab-separated file, with numbers as numbers. */
export function corpusTable(...parts: string[]): Record<string, string | number>[] {
  const [headers = [], ...rows] = readFileSync(corpusPath(...parts), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t"));
  const valueIn = (cell = "") => (/^[\d.]+$/.test(cell) ? Number(cell) : cell);
  return rows.map((row) =>
    Object.fromEntries(headers.map((header, column) => [header, valueIn(row[column])])),
  );
}
