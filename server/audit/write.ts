import { createHash, type KeyObject, sign } from "node:crypto";
import type { Database } from "@/db/database";
import { cohorts } from "@/db/schema/reliability";
import { noSuchProject } from "@/server/access/caller";
import { invalid } from "@/server/contract/parse";
import { RELEASE } from "@/server/contract/release";
import type { ExportQuery } from "@/server/contract/requests/maintenance";
import { NO_ENTRIES, type Tip } from "@/server/ledger/chain";
import { loadEntriesAfter, loadWatermark } from "@/server/ledger/history";
import { allAt } from "@/server/ledger/state";
import { sortBy } from "@/server/lib/collections";
import { formatTime, micros } from "@/server/lib/time";
import { assess, cohortItems } from "@/server/reporting/autonomy/item";
import { type Authenticate, recordExport, requireClassification } from "@/server/reporting/exports/access";
import { download, formatStamp, toStream } from "@/server/reporting/exports/download";
import { toJson } from "@/server/reporting/exports/writer";
import { projectsShown, read, type Seen, type Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { RULES } from "@/server/rules/versions";
import { AUDIT_FORMAT, AUDIT_VERSION, type AuditLine, CohortLine, type HeaderLine } from "./format";
import { publicKeyText, signingKey } from "./key";

/** Reads the header's snapshot again, under the caller's rights of that moment. */
type Reread = <Result>(select: (snapshot: Snapshot) => Promise<Result>) => Promise<Result>;

export async function auditExport(
  db: Database,
  authenticate: Authenticate,
  query: ExportQuery & Seen,
): Promise<Response> {
  const { format: _format, all: _all, seenAsPresent: _seen, project: named, at, asOf, ...others } = query;
  const [extra] = Object.keys(others);
  if (extra) throw invalid(`An audit export is a project's whole ledger, and takes no ${extra}`, extra);

  const key = await signingKey(db);
  const caller = await authenticate();
  const header = await read(db, caller, { project: named, at, asOf }, (snapshot) =>
    loadHeader(snapshot, key),
  );
  const { project } = header;
  const made = { what: "the ledger", format: "audit", at: micros(at ?? header.asOf), filters: {} };
  await recordExport(db, caller, [project], made);

  const pinned = { watermark: micros(header.watermark), asOf: micros(header.asOf), projects: [project] };
  const reread: Reread = async (select) =>
    read(db, await authenticate(), { project, pinned }, (snapshot) => {
      requireClassification(snapshot);
      return select(snapshot);
    });
  return download(toStream(signed(streamLines(header, reread), key)), {
    name: `${project}-audit-${formatStamp(header.asOf)}.ndjson`,
    type: "application/x-ndjson",
    headers: { "x-classification": header.classification },
  });
}

async function loadHeader(snapshot: Snapshot, key: KeyObject): Promise<HeaderLine> {
  const [name, ...more] = snapshot.projects;
  if (!name || more.length > 0) throw invalid("An audit export is of one project; say which", "project");
  const [project] = projectsShown(snapshot);
  if (!project) throw noSuchProject(name);
  const watermark = await loadWatermark(snapshot, [name]);
  return {
    kind: "header",
    format: AUDIT_FORMAT,
    schemaVersion: AUDIT_VERSION,
    release: RELEASE,
    entryVersion: RULES.version,
    project: name,
    classification: requireClassification(snapshot),
    sample: project.sample,
    watermark: formatTime(watermark),
    asOf: formatTime(snapshot.asOf),
    sources: (await describeSnapshot({ ...snapshot, watermark })).sources,
    publicKey: publicKeyText(key),
  };
}

async function* streamLines(header: HeaderLine, reread: Reread): AsyncGenerator<AuditLine[]> {
  const { project } = header;
  yield [header];
  for (let tip: Tip = NO_ENTRIES; ; ) {
    const batch = await reread((snapshot) => loadEntriesAfter({ ...snapshot, project }, tip));
    const last = batch.at(-1);
    if (!last) break;
    tip = last;
    // The fingerprint is of the text before masking, and would let a reader test guesses at a secret.
    yield batch.map(({ fingerprint: _fingerprint, ...entry }) => ({ kind: "entry", ...entry }));
  }
  const items = await reread(async (snapshot) =>
    cohortItems(snapshot, await assess(snapshot, await allAt(snapshot, cohorts, [project]))),
  );
  yield sortBy(items, ({ id }) => [id]).map((item) => CohortLine.parse({ kind: "cohort", ...item }));
}

export async function* signed(
  batches: AsyncIterable<AuditLine[]> | AuditLine[][],
  key: KeyObject,
): AsyncGenerator<string> {
  const hash = createHash("sha256");
  for await (const batch of batches) {
    const text = batch.map((line) => `${toJson(line)}\n`).join("");
    hash.update(text);
    yield text;
  }
  const digest = hash.digest("hex");
  const signature = sign(null, Buffer.from(digest), key).toString("hex");
  yield `${toJson({ kind: "signature", digest, signature })}\n`;
}
