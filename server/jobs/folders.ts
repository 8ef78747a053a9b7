import assert from "node:assert/strict";
import { basename, dirname, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Cron } from "croner";
import { and, eq, lte } from "drizzle-orm";
import type { Database } from "@/db/database";
import { type FolderSource, folders } from "@/db/schema/jobs";
import { sources } from "@/db/schema/ledger";
import { missions } from "@/db/schema/missions";
import { auditAccess } from "@/server/access/audit";
import { type Caller, requireAdmin, systemCaller } from "@/server/access/caller";
import { requireProjects } from "@/server/access/projects";
import { deriveId, ids } from "@/server/contract/ids";
import { REQUEST_RECORDS_MAX } from "@/server/contract/limits";
import { Problem } from "@/server/contract/problem";
import type { FolderView, NewFolder } from "@/server/contract/records/mission/folder";
import type { EvidenceInput } from "@/server/contract/records/record";
import { prepare } from "@/server/intake/evidence/prepare";
import { receive, receiveIn, rehearse } from "@/server/intake/evidence/receive";
import type { readMissionFolder } from "@/server/integrations/formats/missions";
import {
  findNamesakes,
  isOfAny,
  listHeads,
  type Namesake,
} from "@/server/integrations/formats/missions/namesakes";
import { Notes, type Reading, sourceRecord } from "@/server/integrations/formats/reading";
import { liveView, presentTime } from "@/server/ledger/clock";
import { type Commit, commit } from "@/server/ledger/commit";
import { rowAt, rowsAt } from "@/server/ledger/state";
import { maskAll } from "@/server/lib/mask";
import { formatTime, type Micros } from "@/server/lib/time";
import { removeSource } from "./sources";

const READER = systemCaller("Folder reader");
// Short commits, so that other writers hardly wait.
const COMMIT_RECORDS = 1_000;

type NamedFolder = FolderSource & { source: string };

/** A running workbench reads in a thread, since the readers are synchronous and a folder can be large. */
export type FolderReader = (
  ...given: Parameters<typeof readMissionFolder>
) => Promise<Pick<Reading, "records" | "notes">>;

/** Registering a path again changes how it is read, and has it read at once. */
export async function registerFolder(db: Database, caller: Caller, input: NewFolder): Promise<FolderView> {
  requireAdmin(caller);
  const path = posix.resolve(input.path);
  const id = deriveId("fol", input.project, path);
  const settings = { ...input, path, id, dueAt: 0, readAt: null, problem: null };
  return commit(db, async (open) => {
    await requireProjects(open.tx, caller, [input.project]);
    await open.tx.insert(folders).values(settings).onConflictDoUpdate({ target: folders.id, set: settings });
    const folder = await findFolder(open, id);
    assert(folder, "a folder that was just registered is missing");
    await auditAccess(
      open,
      caller,
      [folder.project],
      id,
      `The source ${folder.source} is read on a schedule`,
    );
    return toFolderView(folder);
  });
}

export async function removeFolder(db: Database, caller: Caller, id: string): Promise<void> {
  requireAdmin(caller);
  await commit(db, async (open) => {
    const folder = await findFolder(open, id);
    if (!folder) throw new Problem("not_found", "There is no such folder.");
    await open.tx.delete(folders).where(eq(folders.id, id));
    await auditAccess(open, caller, [folder.project], id, `The source ${folder.source} is no longer read`);
    await removeSource(open, folder.project, folder.source);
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
    const claim = await claimMissions(db, folder, reading.records);
    if (!claim) return;
    const origin = { id: deriveId("imp", id, now), label: claim.source };
    const isLeftOut = isOfAny(claim.taken);
    for (const records of inCommits(reading.records.filter((record) => !isLeftOut(record))))
      await receive(db, READER, records, origin);
    notes = [...claim.taken.map(explainNamesake), ...reading.notes];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    problem = error.message.replaceAll(path, basename(path));
  }
  await commit(db, async (open) => {
    await open.tx.update(folders).set({ readAt: now, problem }).where(eq(folders.id, id));
    const still = await findFolder(open, id);
    if (still) await report(open, still, notes, problem);
  });
}

/** Notes which missions are this folder's, and gives those that are another's. Null once it has been removed. */
async function claimMissions(
  db: Database,
  { id, project, missions: held }: FolderSource,
  records: EvidenceInput[],
): Promise<{ source: string; taken: Namesake[] } | null> {
  const keys = listHeads(records).map(({ mission }) => mission);
  const before = new Set(held);
  const fresh = keys.filter((key) => !before.has(key)).map((key) => ids.mission(project, key));
  const known = await rowsAt(await liveView(db), missions, fresh);
  const namesakes = await findNamesakes(
    records,
    known.filter(({ retracted }) => !retracted),
    (parts) => hasAny(db, parts),
  );
  return commit(db, async (open) => {
    const all = await nameFolders(open, project);
    const own = all.find((each) => each.id === id);
    if (!own) return null;
    const holders = new Map(namesakes.map(({ key, from }) => [key, from]));
    for (const other of all.filter((each) => each !== own))
      for (const key of other.missions) holders.set(key, other.source);
    await open.tx
      .update(folders)
      .set({ missions: keys.filter((key) => !holders.has(key)) })
      .where(eq(folders.id, id));
    const taken = keys.flatMap((key) => {
      const from = holders.get(key);
      return from ? { key, from } : [];
    });
    return { source: own.source, taken };
  });
}

async function hasAny(db: Database, records: EvidenceInput[]): Promise<boolean> {
  for (const batch of inCommits(records)) if ((await rehearse(db, READER, batch)).duplicates > 0) return true;
  return false;
}

function explainNamesake({ key, from }: Namesake): string {
  return `${key} was left out: the project has a mission of that name from ${from}. Register this folder in another project.`;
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
  folder: NamedFolder,
  notes: string[],
  problem: string | null,
): Promise<void> {
  const said = sourceRecord(
    folder.project,
    folder.source,
    formatTime(open.watermark),
    problem ? [problem] : notes,
  );
  const record = problem ? { ...said, state: "unavailable" } : said;
  const known = await rowAt(open, sources, ids.source(folder.project, record.name));
  const isSame = known?.state === record.state && isDeepStrictEqual(known.notes, maskAll(record.notes));
  if (isSame && !known.removed) return;
  await receiveIn(open, prepare(READER, [record]));
}

async function findFolder(open: Commit, id: string): Promise<NamedFolder | undefined> {
  const [found] = await open.tx.select({ project: folders.project }).from(folders).where(eq(folders.id, id));
  return found && (await nameFolders(open, found.project)).find((folder) => folder.id === id);
}

/** A project's folders, each with a source of its own. One that has been read keeps the name that it was read under. */
async function nameFolders({ tx }: Commit, project: string): Promise<NamedFolder[]> {
  const all = await tx
    .select()
    .from(folders)
    .where(eq(folders.project, project))
    .orderBy(folders.readAt, folders.path);
  const taken = new Set(all.map(({ source }) => source));
  const named = [];
  for (const folder of all) {
    const source = folder.source ?? freeName(folder.path, taken);
    if (!folder.source) await tx.update(folders).set({ source }).where(eq(folders.id, folder.id));
    taken.add(source);
    named.push({ ...folder, source });
  }
  return named;
}

/** Where it lies on the worker's machine is for admins alone, so a number tells two of one name apart. */
function freeName(path: string, taken: Set<string | null>): string {
  const last = basename(path);
  const plain = `folder:${last.startsWith(".") ? `${basename(dirname(path))}/${last}` : last}`;
  for (let copy = 1; ; copy++) {
    const name = new Notes().name(copy > 1 ? `${plain} (${copy})` : plain, "a name");
    if (!taken.has(name)) return name;
  }
}

function toFolderView({ dueAt: _dueAt, missions: _missions, readAt, ...folder }: FolderSource): FolderView {
  return { ...folder, readAt: readAt === null ? null : formatTime(readAt) };
}
