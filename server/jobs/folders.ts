import { basename, dirname, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Cron } from "croner";
import { and, eq, lte } from "drizzle-orm";
import type { Database } from "@/db/database";
import { type FolderSource, folders } from "@/db/schema/jobs";
import { sources } from "@/db/schema/ledger";
import { auditAccess } from "@/server/access/audit";
import { type Caller, requireAdmin, systemCaller } from "@/server/access/caller";
import { requireProjects } from "@/server/access/projects";
import { deriveId, ids } from "@/server/contract/ids";
import { REQUEST_RECORDS_MAX } from "@/server/contract/limits";
import { Problem } from "@/server/contract/problem";
import type { FolderView, NewFolder } from "@/server/contract/records/mission/folder";
import type { EvidenceInput } from "@/server/contract/records/record";
import { prepare } from "@/server/intake/evidence/prepare";
import { receive, receiveIn } from "@/server/intake/evidence/receive";
import type { readMissionFolder } from "@/server/integrations/formats/missions";
import { type Reading, sourceRecord } from "@/server/integrations/formats/reading";
import { presentTime } from "@/server/ledger/clock";
import { type Commit, commit } from "@/server/ledger/commit";
import { rowAt } from "@/server/ledger/state";
import { maskAll } from "@/server/lib/mask";
import { formatTime, type Micros } from "@/server/lib/time";

const READER = systemCaller("Folder reader");
// Short commits, so that other writers hardly wait.
const COMMIT_RECORDS = 1_000;

/** A running workbench reads in a thread, since the readers are synchronous and a folder can be large. */
export type FolderReader = (
  ...given: Parameters<typeof readMissionFolder>
) => Promise<Pick<Reading, "records" | "notes">>;

/** Registering a path again changes how it is read, and has it read at once. */
export async function registerFolder(db: Database, caller: Caller, input: NewFolder): Promise<FolderView> {
  requireAdmin(caller);
  const path = posix.resolve(input.path);
  const folder = {
    ...input,
    path,
    id: deriveId("fol", input.project, path),
    dueAt: 0,
    readAt: null,
    problem: null,
  };
  return commit(db, async (open) => {
    await requireProjects(open.tx, caller, [folder.project]);
    await open.tx.insert(folders).values(folder).onConflictDoUpdate({ target: folders.id, set: folder });
    await auditAccess(
      open,
      caller,
      [folder.project],
      folder.id,
      `The source ${sourceName(folder)} is read on a schedule`,
    );
    return toFolderView(folder);
  });
}

export async function removeFolder(db: Database, caller: Caller, id: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const [removed] = await open.tx.delete(folders).where(eq(folders.id, id)).returning();
    if (!removed) throw new Problem("not_found", "There is no such folder.");
    await auditAccess(
      open,
      caller,
      [removed.project],
      id,
      `The source ${sourceName(removed)} is no longer read`,
    );
    await report(open, removed, [], null);
  });
}

export async function listFolders(db: Database, caller: Caller): Promise<FolderView[]> {
  requireAdmin(caller);
  return (await db.queries.select().from(folders).orderBy(folders.project, folders.path)).map(toFolderView);
}

/** Moving a folder's next time first keeps other workers off it. After downtime it is read once. */
export async function readDueFolders(db: Database, read: FolderReader): Promise<void> {
  const now = await presentTime(db);
  for (const folder of await db.queries.select().from(folders).where(lte(folders.dueAt, now))) {
    const next = new Cron(folder.cadence, { timezone: "UTC" }).nextRun(new Date(now / 1000));
    const taken = await db.queries
      .update(folders)
      .set({ dueAt: next ? next.getTime() * 1000 : Number.MAX_SAFE_INTEGER })
      .where(and(eq(folders.id, folder.id), eq(folders.dueAt, folder.dueAt)))
      .returning({ id: folders.id });
    if (taken.length > 0) await readFolder(db, read, folder, now);
  }
}

/** When it fails, its missions stay as they were, and the source says why. */
async function readFolder(
  db: Database,
  read: FolderReader,
  folder: FolderSource,
  now: Micros,
): Promise<void> {
  const { id, path, format, project, resource } = folder;
  let notes: string[] = [];
  let problem: string | null = null;
  try {
    const reading = await read(path, format, { project, now, resource });
    const origin = { id: deriveId("imp", id, now), label: sourceName(folder) };
    for (const records of inCommits(reading.records)) await receive(db, READER, records, origin);
    notes = reading.notes;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    problem = error.message.replaceAll(path, basename(path));
  }
  await commit(db, async (open) => {
    const still = await open.tx
      .update(folders)
      .set({ readAt: now, problem })
      .where(eq(folders.id, id))
      .returning();
    if (still.length > 0) await report(open, folder, notes, problem);
  });
}

/** A mission's parts go in with the record that lists them, wherever one request can hold them all. */
function inCommits(records: EvidenceInput[]): EvidenceInput[][] {
  const commits: EvidenceInput[][] = [];
  let open: EvidenceInput[] = [];
  for (const record of records) {
    if (open.length === 0) commits.push(open);
    open.push(record);
    if (open.length >= (record.type === "mission" ? COMMIT_RECORDS : REQUEST_RECORDS_MAX)) open = [];
  }
  return commits;
}

/** Only a change of state is recorded, so an idle folder adds nothing to the ledger. */
async function report(
  open: Commit,
  folder: FolderSource,
  notes: string[],
  problem: string | null,
): Promise<void> {
  const said = sourceRecord(
    folder.project,
    sourceName(folder),
    formatTime(open.watermark),
    problem ? [problem] : notes,
  );
  const record = problem ? { ...said, state: "unavailable" } : said;
  const known = await rowAt(open, sources, ids.source(folder.project, record.name));
  if (known?.state === record.state && isDeepStrictEqual(known.notes, maskAll(record.notes))) return;
  await receiveIn(open, prepare(READER, [record]));
}

/** Where it lies on the worker's machine is for admins alone. */
function sourceName({ path }: Pick<FolderSource, "path">): string {
  const name = basename(path);
  return `folder:${name.startsWith(".") ? `${basename(dirname(path))}/${name}` : name}`;
}

function toFolderView({ dueAt: _dueAt, readAt, ...folder }: FolderSource): FolderView {
  return { ...folder, readAt: readAt === null ? null : formatTime(readAt) };
}
