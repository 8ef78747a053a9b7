import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A path inside the package. This file and the bundles in dist/ both lie one folder below its root. */
export function packagePath(...parts: string[]): string {
  return join(dirname(fileURLToPath(import.meta.url)), "..", ...parts);
}
