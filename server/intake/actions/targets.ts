import { levels } from "@/db/schema/autonomy";
import { proposals } from "@/db/schema/missions";
import { goals } from "@/db/schema/proofs";
import { cohorts } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import type { Right } from "@/server/access/caller";
import type { ActionRequest } from "@/server/contract/requests/action";
import { entriesById } from "@/server/ledger/history";
import { redact } from "@/server/ledger/payloads";
import { policyAt, surroundingsOf } from "@/server/ledger/queries/autonomy";
import { rowAt, type View } from "@/server/ledger/state";
import { requestVerification } from "@/server/rules/attempts/commands";
import { actOnCohort, updatePolicy } from "@/server/rules/autonomy/commands";
import { caseOf } from "@/server/rules/autonomy/decision";
import type { Effect } from "@/server/rules/effect";
import { decideProposal } from "@/server/rules/missions/commands";
import { requestProof, setGoalStatus } from "@/server/rules/proofs/commands";
import { actOnFinding } from "@/server/rules/sentinel/commands";
import { retract } from "./retract";

/** An action's subject as it stands now, and what the action would do to it. */
export type Target = { project: string; revision: number; right: Right; effect: () => Effect };

const GOAL_STATUS = {
  "goal.enable": "enabled",
  "goal.disable": "disabled",
  "goal.archive": "archived",
} as const;

/** Hands each action to the domain that owns its subject. */
export async function targetOf(view: View, request: ActionRequest): Promise<Target | undefined> {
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
    case "autonomy.requalify": {
      const cohort = await rowAt(view, cohorts, subject);
      if (!cohort) return undefined;
      const around = (await surroundingsOf(view, [cohort.project], view.watermark))(cohort.project);
      return target(await rowAt(view, levels, subject), ({ decision }) =>
        actOnCohort(caseOf(cohort, decision, around), request),
      );
    }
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
    case "proposal.accept":
    case "proposal.decline":
      return target(await rowAt(view, proposals, subject), (proposal) => decideProposal(proposal, request));
    case "evidence.retract":
    case "import.retract":
    case "payload.redact": {
      const [entry] = await entriesById(view.tx, [subject]);
      const effect =
        entry && (await (request.action === "payload.redact" ? redact : retract)(view, entry, request));
      // An entry never changes, so it has one revision.
      return effect && target({ project: entry.project, revision: 1 }, () => effect);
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
  effect: (subject: Subject) => Effect,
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
