import type * as z from "zod";
import type { CriterionState } from "@/server/contract/records/attempt";
import type { ReviewKind } from "@/server/contract/records/mission/checks";
import type { TaskStatus } from "@/server/contract/records/mission/work";
import type { Draft, Found } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  all,
  Figure,
  Flag,
  named,
  Sentences,
  section,
  severityOf,
  shape,
  verdictOf,
  vocabulary,
  When,
  Word,
} from "@/server/integrations/formats/missions/values";

const Contract = shape({
  title: Word,
  task_kind: Word,
  risk_level: Word,
  status: Word,
  routing: shape({ primary_worker_type: Word }),
  dependencies: Sentences,
  created_at: When,
  updated_at: When,
});

const SELF_CHECK = { confidence: Figure, summary: Word, created_at: When };

const TaskRecord = shape({
  self_check: section(SELF_CHECK),
  gate_result: section({
    verdict: Word,
    tier_results: named(shape({ status: Word })),
    rubric_scores: all(shape({ dimension: Word, score: Figure })),
    blocking_dimensions: Sentences,
  }),
  challenge_review: section({
    blocking: Flag,
    summary: Word,
    concerns: all(shape({ severity: Word, description: Word })),
  }),
  closure: shape({ open_risks: Sentences }),
  verdict: section({ verdict: Word, rationale: Word }),
});

const Evidence = shape({
  agent: Word,
  role: Word,
  summary: Word,
  verdict: Word,
  concerns: Sentences,
  files_changed: Sentences,
  criteria_results: all(shape({ criterion: Word, passed: Flag })),
  created_at: When,
});

export const statusOf = vocabulary<TaskStatus>({
  pending: "drafted ready unstarted",
  in_progress: "implementing",
  in_review: "reviewed integrated verified verifying reviewing challenging awaiting_user_judgment",
  blocked: "",
  escalated: "",
  completed: "passed closed",
  failed: "",
  cancelled: "canceled",
  unknown: "",
});

const kindOf = vocabulary<Extract<ReviewKind, "review" | "test" | "challenge">>({
  review: "reviewer",
  test: "tester",
  challenge: "authority",
});

/** One agent goes by several names: with underscores, and with the step that it ran behind it. */
export function agentName(name: string | null | undefined): string | null {
  return (
    name
      ?.toLowerCase()
      .replaceAll("_", "-")
      .replace(/-(contract-review|review|verdict|final|guard)$/, "") ?? null
  );
}

export function readTask(draft: Draft, path: string): void {
  const key = stem(path);
  const file = `${path}/contract.json`;
  const contract = draft.json(file, Contract);
  const record = draft.json(`${path}/record.json`, TaskRecord);
  readEvidence(draft, `${path}/evidence`, key);
  const at = contract?.updated_at ?? contract?.created_at;
  const status = statusOf(contract?.status) ?? "unknown";
  const owner =
    agentName(contract?.routing.primary_worker_type) ??
    draft.all("handoff").find(({ task }) => task === key)?.by;
  draft.task(key, {
    file,
    at,
    status,
    owner,
    stated: contract?.status,
    title: contract?.title,
    capability: contract?.task_kind,
    risk: contract?.risk_level,
    dependsOn: contract?.dependencies,
    risks: record?.closure.open_risks,
    finishedAt: status === "completed" ? at : null,
  });
  const ownFile = `${path}/worker-self-check.json`;
  const own = draft.json(ownFile, shape(SELF_CHECK));
  const common = { type: "review", task: key, at, file: `${path}/record.json` } as const;
  const check = own ?? record?.self_check;
  if (check) {
    const { confidence, summary, created_at } = check;
    draft.add({
      ...common,
      ...(own && { file: ownFile }),
      key: `${key}/self-check`,
      kind: "self_check",
      by: owner,
      at: created_at ?? at,
      confidence,
      summary,
    });
  }
  for (const review of record ? recordedChecks(record) : [])
    draft.add({ ...common, ...review, key: `${key}/${review.kind}` });
}

function recordedChecks({
  gate_result: gate,
  challenge_review: challenge,
  verdict,
}: z.output<typeof TaskRecord>): Partial<Found<"review">>[] {
  const checks: Partial<Found<"review">>[] = [];
  if (gate) {
    const tiers = gate.tier_results.filter(([, { status }]) => status?.toLowerCase() !== "skipped");
    checks.push({
      kind: "gate",
      verdict: verdictOf(gate.verdict),
      stated: gate.verdict,
      criteria: tiers.map(([key, { status }]) => ({ key, state: toCriterionState(status) })),
      scores: gate.rubric_scores.flatMap(({ dimension, score }) =>
        dimension && score !== null ? { dimension, score } : [],
      ),
      blocking: gate.blocking_dimensions,
    });
  }
  if (challenge) {
    const findings = challenge.concerns.map(({ severity, description }) => ({
      summary: description ?? "No description",
      severity: severityOf(severity),
      stated: severity,
      // The challenger raised it, and let the work pass all the same.
      status: challenge.blocking === false ? "accepted" : "open",
    }));
    const said = challenge.blocking === null ? null : challenge.blocking ? "failed" : "passed";
    checks.push({ kind: "challenge", verdict: said, summary: challenge.summary, findings });
  }
  if (verdict)
    checks.push({
      kind: "verdict",
      verdict: verdictOf(verdict.verdict),
      stated: verdict.verdict,
      summary: verdict.rationale,
    });
  return checks;
}

export function toCriterionState(result: string | null): CriterionState {
  const verdict = verdictOf(result);
  return verdict === "passed" || verdict === "failed" ? verdict : "inconclusive";
}

export function readEvidence(draft: Draft, path: string, task: string | null): void {
  for (const file of draft.folder.files(path, /\.json$/i)) {
    const evidence = draft.json(file, Evidence);
    if (!evidence) continue;
    const { role, summary, concerns, verdict: stated } = evidence;
    const key = `${task ?? path.split("/").at(-2)}/evidence/${stem(file)}`;
    const common = {
      key,
      file,
      task,
      summary,
      stated,
      at: evidence.created_at,
      by: agentName(evidence.agent ?? stem(file)),
    };
    if (role?.toLowerCase() === "implementer") {
      draft.add({
        ...common,
        type: "handoff",
        status: "done",
        changed: evidence.files_changed,
        issues: concerns,
      });
      continue;
    }
    const placeholder = /^guard evidence\b/i.test(summary ?? "");
    draft.add({
      ...common,
      type: "review",
      kind: kindOf(role) ?? "challenge",
      // A review of the plan for the work says nothing of the work.
      mode: /contract-review$/.test(stem(file)) ? "contract" : null,
      verdict: verdictOf(stated),
      criteria: evidence.criteria_results.flatMap(({ criterion, passed }) =>
        criterion
          ? {
              key: criterion.slice(0, 200),
              state: passed === null ? "inconclusive" : passed ? "passed" : "failed",
            }
          : [],
      ),
      findings: concerns.map((concern) => ({ summary: concern })),
      warnings: placeholder ? ["Its evidence file is a placeholder."] : [],
    });
  }
}
