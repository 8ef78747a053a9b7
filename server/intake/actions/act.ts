import type { Database, Queries } from "@/db/database";
import { type Caller, may, senderIn } from "@/server/access/caller";
import { existingProjects } from "@/server/access/projects";
import { digest, ids } from "@/server/contract/ids";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { explain, type Reason, type ReasonCode } from "@/server/contract/reasons";
import { ActionRequest, type ActionState } from "@/server/contract/requests/action";
import { commitBounded } from "@/server/ledger/bounded";
import { type Commit, commit } from "@/server/ledger/commit";
import { loadEntries } from "@/server/ledger/history";
import { eraseRedacted } from "@/server/ledger/payloads";
import { settle } from "@/server/ledger/settle";
import { maskAll } from "@/server/lib/mask";
import { type Entry, ofType } from "@/server/rules/entry";
import { loadTarget, type Target } from "./targets";

export type Answer = {
  requestId: string;
  action: ActionRequest["action"];
  subject: string;
  state: ActionState;
  reasons: Reason[];
  /** The subject's revision afterwards. Null when that is not known. */
  revision: number | null;
};

type Verdict = { state: ActionState; reasons: ReasonCode[]; revision: number };

/** The one way that an operator changes anything. The change and its audit entry are one commit. */
export async function act(db: Database, caller: Caller, input: unknown): Promise<Answer> {
  const request = parseInput(ActionRequest, input);
  try {
    return await commitBounded(
      db,
      (open) => actOnce(open, caller, request),
      request.action === "import.retract",
    );
  } catch (error) {
    if (error instanceof Problem) throw error;
    console.error(error);
    return afterFault(db, caller, request);
  }
}

/** The answer that this caller got under this request id. */
export async function lookUpAction(db: Database, caller: Caller, requestId: string): Promise<Answer> {
  const audit = await findAuditEntry(db.queries, caller, requestId);
  if (!audit)
    throw new Problem("not_found", "No action was recorded under this request id, so none took effect.");
  return toAnswer(audit, requestId);
}

async function actOnce(open: Commit, caller: Caller, request: ActionRequest): Promise<Answer> {
  const { requestId, action, subject, expectedRevision } = request;
  const fingerprint = digest({ ...request, reason: request.reason || null });
  const earlier = await findAuditEntry(open.tx, caller, requestId);
  if (earlier?.fingerprint === fingerprint) return toAnswer(earlier, requestId);
  if (earlier) {
    throw new Problem(
      "request_id_conflict",
      "This requestId was used for a request with other content. Give each request an id of its own.",
      {
        field: "requestId",
      },
    );
  }

  const masked = { ...maskAll(request), subject };
  const target = await loadTarget(open, masked);
  if (
    !target ||
    !may(caller, "read", target.project) ||
    (await existingProjects(open.tx, [target.project])).size === 0
  ) {
    throw new Problem("not_found", `There is no such subject for ${action}.`, { field: "subject" });
  }
  const verdict = await carryOut(open, caller, masked, target);
  const body = {
    ...verdict,
    requestId: masked.requestId,
    action,
    expectedRevision,
    reason: masked.reason || null,
  };
  await open.append(target.project, senderIn(caller, target.project), [
    { type: "action", id: ids.audit(caller.id, requestId), subject, fingerprint, body },
  ]);
  return toAnswer({ subject, body }, requestId);
}

async function carryOut(
  open: Commit,
  caller: Caller,
  request: ActionRequest,
  target: Target,
): Promise<Verdict> {
  const { project, revision } = target;
  if (!may(caller, target.right, project)) return { state: "denied", reasons: ["role_too_low"], revision };
  const effect = await target.effect();
  const refusals = "refused" in effect ? [effect.refused] : [];
  if (request.expectedRevision !== revision)
    return { state: "conflicted", reasons: ["revision_changed", ...refusals], revision };
  if ("refused" in effect) return { state: "denied", reasons: refusals, revision };
  await settle(open, project, senderIn(caller, project), effect);
  await eraseRedacted(open, project, effect);
  const store = open.store(project);
  const after = await loadTarget(open, request, async (table, id) => (await store.get(table, [id])).get(id));
  return { state: "confirmed", reasons: ["action_confirmed"], revision: after?.revision ?? revision };
}

/** The connection may have broken after the commit went through, so only the ledger can say what happened. */
async function afterFault(
  db: Database,
  caller: Caller,
  { requestId, action, subject }: ActionRequest,
): Promise<Answer> {
  // Under the write lock, so that a commit that is still in flight has ended.
  const audit = await commit(db, ({ tx }) => findAuditEntry(tx, caller, requestId)).catch(
    () => "unknown" as const,
  );
  if (audit === "unknown") {
    return {
      requestId,
      action,
      subject,
      state: "uncertain",
      reasons: [explain("action_uncertain")],
      revision: null,
    };
  }
  if (audit) return toAnswer(audit, requestId);
  throw new Problem(
    "action_failed",
    "The action could not be recorded, so it was not done. Nothing changed.",
  );
}

async function findAuditEntry(
  tx: Queries,
  caller: Caller,
  requestId: string,
): Promise<Entry<"action"> | undefined> {
  const audits = ofType(await loadEntries(tx, [ids.audit(caller.id, requestId)]), "action");
  return audits.find(({ project }) => may(caller, "read", project));
}

function toAnswer({ subject, body }: Pick<Entry<"action">, "subject" | "body">, requestId: string): Answer {
  const { action, state, reasons, revision } = body;
  return { requestId, action, subject, state, reasons: reasons.map(explain), revision };
}
