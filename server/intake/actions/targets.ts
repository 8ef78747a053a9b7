import assert from "node:assert/strict";
import { levels } from "@/db/schema/autonomy";
import { proposals } from "@/db/schema/missions";
import { goals } from "@/db/schema/proofs";
import { cohorts } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import type { Right } from "@/server/contract/access";
import type { ActionRequest } from "@/server/contract/requests/action";
import { loadEntries } from "@/server/ledger/history";
import { redact } from "@/server/ledger/payloads";
import { PostgresStore } from "@/server/ledger/postgres-store";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { retract } from "@/server/ledger/retraction";
import { rowAt, rowsAt, type View } from "@/server/ledger/state";
import { requestVerification, reviewCheck } from "@/server/rules/attempts/commands";
import { actOnCohort, updatePolicy } from "@/server/rules/autonomy/commands";
import { loadCases } from "@/server/rules/autonomy/load";
import type { Effect } from "@/server/rules/effect";
import { decideProposal } from "@/server/rules/missions/commands";
import { requestProof, setGoalStatus } from "@/server/rules/proofs/commands";
import { actOnFinding } from "@/server/rules/sentinel/commands";

/** An action's subject as it stands now, and what the action would do to it. The effect is worked out only for a caller who may act. */
export type Target = {
  project: string;
  revision: number;
  right: Right;
  effect: () => Effect | Promise<Effect>;
};

const GOAL_STATUS = {
  "goal.enable": "enabled",
  "goal.disable": "disabled",
  "goal.archive": "archived",
} as const;

/** Hands each action to the domain that owns its subject. */
export async function loadTarget(view: View, request: ActionRequest): Promise<Target | undefined> {
  const { subject } = request;
  switch (request.action) {
    case "finding.acknowledge":
    case "finding.suppress":
    case "finding.unsuppress":
    case "finding.remediate":
    case "finding.escalate":
      return target(await rowAt(view, findings, subject), (finding) =>
        actOnFinding(finding, request, view.watermark),
      );
    case "autonomy.cap":
    case "autonomy.uncap":
    case "autonomy.revoke":
    case "autonomy.approve":
    case "autonomy.decline":
    case "autonomy.requalify":
      return target(await rowAt(view, levels, subject), async ({ project }) => {
        const store = new PostgresStore(view, project);
        const [given] = await loadCases(store, await rowsAt(view, cohorts, [subject]), view.watermark);
        assert(given, "a level without a cohort");
        return actOnCohort(given, request);
      });
    case "proof.request":
      return target(await rowAt(view, goals, subject), (goal) => requestProof(goal, request));
    case "goal.enable":
    case "goal.disable":
    case "goal.archive":
      return target(await rowAt(view, goals, subject), (goal) =>
        setGoalStatus(goal, GOAL_STATUS[request.action], request.reason),
      );
    case "verification.request":
      return target(await rowAt(view, attempts, subject), (attempt) => requestVerification(attempt, request));
    case "check.accept":
    case "check.reject":
      return target(await rowAt(view, attempts, subject), (attempt) => reviewCheck(attempt, request));
    case "proposal.accept":
    case "proposal.decline":
      return target(await rowAt(view, proposals, subject), (proposal) => decideProposal(proposal, request));
    case "evidence.retract":
    case "import.retract":
    case "payload.redact": {
      const [entry] = await loadEntries(view.tx, [subject]);
      const undo = request.action === "payload.redact" ? redact : retract;
      // An entry never changes, so it has one revision.
      return entry && target({ project: entry.project, revision: 1 }, () => undo(view, entry, request));
    }
    case "policy.update": {
      const policy = await policyAt(view, subject);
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
