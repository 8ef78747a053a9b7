import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "@/cli/agent/checkout";
import { orNull, readState, writeState } from "@/cli/agent/state";

type Remembered = { stamp: string; checkout: Checkout };

/**
 * Starting git is a sixth of a tool call's hook, so its answer is kept until the repository's configuration
 * changes. In a linked work tree or a submodule, `.git` is a file, and git is asked each time.
 */
export async function recallCheckout(folder: string): Promise<Checkout | null> {
  const root = orNull(() => nearestRoot(realpathSync(folder)));
  const config = root && orNull(() => statSync(join(root, ".git", "config")));
  if (!config) return askGit(folder);

  const path = join(root, ".git", "ewb", "checkout.json");
  const stamp = [root, config.ino, config.size, config.ctimeMs].join(" ");
  const known = orNull(() => readState<Remembered>(path));
  if (known?.stamp === stamp) return known.checkout;
  const checkout = await askGit(folder);
  if (checkout?.root === root) orNull(() => writeState(path, { stamp, checkout }));
  return checkout;
}

async function askGit(folder: string): Promise<Checkout | null> {
  return (await import("@/cli/agent/checkout")).openCheckout(folder);
}

function nearestRoot(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? null : nearestRoot(dirname(folder));
}
