import type { Database } from "@/db/database";
import { type Caller, senderIn } from "@/server/access/caller";
import { holds } from "@/server/contract/access";
import { deriveId } from "@/server/contract/ids";
import { AGENT_COHORTS_MAX } from "@/server/contract/limits";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { explain, type Reason } from "@/server/contract/reasons";
import { AdmissionRequest } from "@/server/contract/requests/action";
import { sameAgent } from "@/server/contract/spellings";
import { countCohorts } from "@/server/intake/cohort-limit";
import { loadEntries } from "@/server/ledger/history";
import { borrowing } from "@/server/ledger/loan";
import type { View } from "@/server/ledger/state";
import { MINUTE } from "@/server/lib/time";
import { type Admission, admit, restrict, UNRECORDED } from "@/server/rules/autonomy/authority";
import { loadPresentAuthority } from "./present";
import { answerOnRecord, type Decided } from "./record";

// From here up, an agent's work leaves its work tree.
const RECORDED_FROM_LEVEL = 3;

export type AdmissionAnswer = Omit<Admission, "reasons"> & { reasons: Reason[] };

/** "May I?", from live state alone. */
export async function askAdmission(db: Database, caller: Caller, input: unknown): Promise<AdmissionAnswer> {
  const request = parseInput(AdmissionRequest, input);
  const sender = senderIn(caller, request.project);
  if (!holds(sender.role, "report"))
    throw new Problem("forbidden", `The ${sender.role} role may not ask for admission.`);
  if (caller.agent !== null && !sameAgent(request.cohort.agent, caller.agent)) {
    throw new Problem("forbidden", `This token speaks only for the agent "${caller.agent}".`, {
      field: "cohort.agent",
    });
  }

  const ask = (view?: View): Promise<Decided> => decideAdmission(db, caller, request, view);
  const first = await borrowing(db, ask);
  const { admission } = first.record ? await answerOnRecord(db, request.project, sender, ask, first) : first;
  return { ...admission, reasons: admission.reasons.map(explain) };
}

async function decideAdmission(
  db: Database,
  caller: Caller,
  { project, level, cohort: asked }: AdmissionRequest,
  open?: View,
): Promise<Decided> {
  const tx = open?.tx ?? db.queries;
  const { id, cohort, authority, now, isNew, cannotRecord } = await loadPresentAuthority(
    db,
    project,
    asked,
    open,
  );
  if (cannotRecord) return { admission: admit(restrict(authority, UNRECORDED), level), record: null, now };
  // Its attempt would be refused, and work that cannot be recorded must not begin.
  const isOneTooMany =
    isNew &&
    caller.agent !== null &&
    (await countCohorts({ tx, project, watermark: now }, cohort.agent)) >= AGENT_COHORTS_MAX;
  const admission = admit(
    isOneTooMany ? restrict(authority, { level: 0, code: "too_many_cohorts", subject: null }) : authority,
    level,
  );
  if (admission.decision !== "deny" && level < RECORDED_FROM_LEVEL) return { admission, record: null, now };

  const minute = Math.floor(now / MINUTE);
  const entryId = (at: number): string =>
    deriveId("ent", caller.id, id, level, admission.decision, ...admission.reasons, at);
  const earlier = await loadEntries(tx, [entryId(minute), entryId(minute - 1)]);
  if (earlier.some(({ position }) => now - position < MINUTE)) return { admission, record: null, now };
  const body = { ...admission, cohort, level };
  return { admission, record: { type: "admission", id: entryId(minute), subject: id, body }, now };
}
