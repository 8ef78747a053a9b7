import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { packagePath } from "@/db/package";

/** Real public files with their right values. They have their own licences, so they lie outside the project. */
export const CORPUS = resolve(process.env.TEST_CORPUS_DIR || packagePath("..", "shared", "corpus"));

/** Use as `describe.skipIf(!hasCorpus)`. */
export const hasCorpus = existsSync(CORPUS);

if (!hasCorpus && process.env.CI) throw new Error(`CI needs the corpus at ${CORPUS}, or TEST_CORPUS_DIR.`);

export function corpusPath(...parts: string[]): string {
  return join(CORPUS, ...parts);
}
