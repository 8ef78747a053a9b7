import assert from "node:assert/strict";
import { cohorts } from "@/db/schema/reliability";
import { type Rows, STATE_TABLES, type TableName } from "@/db/state-tables";
import type { Right } from "@/server/contract/access";
import type { ActionRequest } from "@/server/contract/requests/action";
import { loadEntries } from "@/server/ledger/history";
import { redact } from "@/server/ledger/payloads";
import { PostgresStore } from "@/server/ledger/postgres-store";
import { retract } from "@/server/ledger/retraction";
import { rowAt, rowsAt, type View } from "@/server/ledger/state";
import { requestVerification, reviewCheck } from "@/server/rules/attempts/commands";
import { actOnCohort, updatePolicy } from "@/server/rules/autonomy/commands";
import { loadCases } from "@/server/rules/autonomy/load";
import type { Effect } from "@/server/rules/effect";
import { decideProposal } from "@/server/rules/missions/commands";
import { defaultPolicy } from "@/server/rules/policy/policy";
import { requestProof, setGoalStatus } from "@/server/rules/proofs/commands";
import { actOnFinding } from "@/server/rules/sentinel/commands";

/** An action's subject as it stands now, and what the action would do to it. The effect is worked out only for a caller who may act. */
export type Target = {
  project: string;
  revision: number;
  right: Right;
  effect: () => Effect | Promise<Effect>;
};

type RowOf = <Name extends TableName>(table: Name, id: string) => Promise<Rows[Name] | undefined>;

const GOAL_STATUS = {
  "goal.enable": "enabled",
  "goal.disable": "disabled",
  "goal.archive": "archived",
} as const;

/** Hands each action to the domain that owns its subject. */
export async function loadTarget(
  view: View,
  request: ActionRequest,
  rowOf: RowOf = (table, id) => rowAt(view, STATE_TABLES[table], id) as never,
): Promise<Target | undefined> {
  const { subject } = request;
  switch (request.action) {
    case "finding.acknowledge":
    case "finding.suppress":
    case "finding.unsuppress":
    case "finding.remediate":
    case "finding.escalate":
      return target(await rowOf("findings", subject), (finding) =>
        actOnFinding(finding, request, view.watermark),
      );
    case "autonomy.cap":
    case "autonomy.uncap":
    case "autonomy.revoke":
    case "autonomy.approve":
    case "autonomy.decline":
    case "autonomy.requalify":
      return target(await rowOf("levels", subject), async ({ project }) => {
        const store = new PostgresStore(view, project);
        const [given] = await loadCases(store, await rowsAt(view, cohorts, [subject]), view.watermark);
        assert(given, "a level without a cohort");
        return actOnCohort(given, request);
      });
    case "proof.request":
      return target(await rowOf("goals", subject), (goal) => requestProof(goal, request));
    case "goal.enable":
    case "goal.disable":
    case "goal.archive":
      return target(await rowOf("goals", subject), (goal) =>
        setGoalStatus(goal, GOAL_STATUS[request.action], request.reason),
      );
    case "verification.request":
      return target(await rowOf("attempts", subject), (attempt) => requestVerification(attempt, request));
    case "check.accept":
    case "check.reject":
      return target(await rowOf("attempts", subject), (attempt) => reviewCheck(attempt, request));
    case "proposal.accept":
    case "proposal.decline":
      return target(await rowOf("proposals", subject), (proposal) => decideProposal(proposal, request));
    case "evidence.retract":
    case "import.retract":
    case "payload.redact": {
      const [entry] = await loadEntries(view.tx, [subject]);
      const undo = request.action === "payload.redact" ? redact : retract;
      // An entry never changes, so it has one revision.
      return entry && target({ project: entry.project, revision: 1 }, () => undo(view, entry, request));
    }
    case "policy.update": {
      const policy = (await rowOf("policies", subject)) ?? defaultPolicy(subject);
      return {
        project: subject,
        revision: policy.version,
        right: "manage",
        effect: () => updatePolicy(policy, request),
      };
    }
  }
}

function target<Subject extends { project: string; revision: number }>(
  subject: Subject | undefined,
  effect: (subject: Subject) => Effect | Promise<Effect>,
): Target | undefined {
  return (
    subject && {
      project: subject.project,
      revision: subject.revision,
      right: "act",
      effect: () => effect(subject),
    }
  );
}
