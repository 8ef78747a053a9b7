import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sortBy } from "@/server/lib/collections";
import type { Run } from "./run";

export type Saved = { runs: Run[]; savedAt: number };

const ENTRIES_MAX = 200;

/** The runs of one repository, each list under a digest of all that it rests on. The scratch clone's lock covers it. */
export class RunCache {
  constructor(private readonly folder: string) {}

  /** An entry that cannot be read is one that was never made. */
  read(key: string): Promise<Saved | undefined> {
    return readFile(join(this.folder, key), "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
  }

  /** A run that timed out, was killed or could not start says nothing lasting. */
  async write(key: string, runs: Run[]): Promise<void> {
    if (runs.some(({ trouble }) => trouble?.kind === "setup" || trouble?.kind === "fault"))
      return this.forget(key);
    await mkdir(this.folder, { recursive: true });
    await writeFile(join(this.folder, "draft"), JSON.stringify({ runs, savedAt: Date.now() }));
    await rename(join(this.folder, "draft"), join(this.folder, key));
    await this.prune();
  }

  forget(key: string): Promise<void> {
    return rm(join(this.folder, key), { force: true });
  }

  private async prune(): Promise<void> {
    const keys = await readdir(this.folder);
    if (keys.length <= ENTRIES_MAX) return;
    const dated = await Promise.all(
      keys.map(async (key) => ({ key, at: (await stat(join(this.folder, key))).mtimeMs })),
    );
    for (const { key } of sortBy(dated, ({ at }) => [at]).slice(0, -ENTRIES_MAX / 2)) await this.forget(key);
  }
}
