import * as z from "zod";
import { parseInput } from "@/server/contract/parse";
import type { HandoffStatus } from "@/server/contract/records/mission/work";
import type { Draft } from "@/server/integrations/formats/missions/draft";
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
import { readMode, taskKey, verdictFrom } from "./reviews";

const PhaseReport = shape({
  phase_name: Word,
  phase: Word,
  timestamp: When,
  generated_at: When,
  attempted_actions: all(shape({ description: Word, outcome: Word })),
  drift_analysis: shape({ delta: Figure }),
  quality_metrics: shape({
    test_pass_count: Figure,
    test_fail_count: Figure,
    lint_errors: Figure,
    type_errors: Figure,
  }),
  metrics: shape({ tests: shape({ passed: Figure, failed: Figure }) }),
  risk_flags: all(shape({ severity: Word, description: Word })),
  decisions: all(shape({ description: Word, rationale: Word, source: Word })),
  verdict_recommendation: section({ verdict: Word, reasoning: Word }),
});
const Command = shape({ command: Word, tool: Word, exit_code: Figure, passed: Flag });
const Proof = shape({
  task_id: Word,
  status: Word,
  created_at: When,
  loop_number: Figure,
  commands: all(Command),
  evidence: all(Command),
});
const Finding = z.preprocess(
  (finding) => (typeof finding === "string" ? { title: finding } : finding),
  shape({ id: Word, severity: Word, title: Word, message: Word, description: Word, is_new: Flag }),
);
const Review = shape({
  phase: Word,
  mode: Word,
  role: Word,
  subtask_id: Word,
  status: Word,
  created_at: When,
  loop_number: Figure,
  findings: all(Finding),
});
const Subtask = shape({
  subtask_id: Word,
  status: Word,
  summary: Word,
  concerns: Sentences,
  files_changed: Sentences,
  verification_evidence: named(Flag),
});
const Learning = shape({ status: Word, scope: Word, confidence: Word, sources: Sentences, created_at: When });

const outcomeOf = vocabulary({ success: "", fail: "failed", uncertain: "" });
const gateOf = vocabulary({ continue: "", loop_back: "", escalate: "" });
const handoffOf = vocabulary<Extract<HandoffStatus, "done" | "failed" | "blocked">>({
  done: "done_with_concerns",
  failed: "",
  blocked: "needs_context",
});

type Read = (draft: Draft, file: string, json: unknown) => void;

/** Wazir names its JSON files freely, so their fields say what they are. */
export function readerFor(json: unknown): Read | null {
  if (typeof json !== "object" || json === null || "$schema" in json) return null;
  const has = (...names: string[]): boolean => names.every((name) => name in json);
  if (has("phase_name") || has("phase", "metrics")) return readPhaseReport;
  if (has("commands") || has("task_id", "evidence")) return readProof;
  if (has("findings")) return readReview;
  if (has("subtask_id", "status")) return readSubtask;
  if (has("scope", "confidence")) return readLearning;
  return has("run_id", "project_root") ? readManifest : null;
}

function readPhaseReport(draft: Draft, file: string, json: unknown): void {
  const report = parseInput(PhaseReport, json);
  const { quality_metrics: quality, metrics, verdict_recommendation: advice } = report;
  const common = { file, at: report.timestamp ?? report.generated_at };
  draft.add({
    ...common,
    type: "phase",
    key: stem(file),
    name: report.phase_name ?? report.phase ?? stem(file),
    summary: advice?.reasoning,
    recommended: gateOf(advice?.verdict),
    actions: report.attempted_actions.map(({ description, outcome }) => ({
      summary: description ?? "No description",
      outcome: outcomeOf(outcome) ?? "uncertain",
    })),
    risks: report.risk_flags.map(({ description, severity }) => ({
      summary: description ?? "No description",
      severity: severityOf(severity),
    })),
    metrics: {
      testsPassed: quality.test_pass_count ?? metrics.tests.passed,
      testsFailed: quality.test_fail_count ?? metrics.tests.failed,
      lintErrors: quality.lint_errors,
      typeErrors: quality.type_errors,
      drift: report.drift_analysis.delta,
    },
  });
  for (const { description, rationale, source } of report.decisions) {
    draft.add({
      ...common,
      type: "mission_decision",
      key: stem(file),
      summary: description ?? "No description",
      rationale,
      by: source,
    });
  }
}

function readProof(draft: Draft, file: string, json: unknown): void {
  const proof = parseInput(Proof, json);
  const criteria = [...proof.commands, ...proof.evidence].map(({ command, tool, exit_code, passed }) => ({
    key: (command ?? tool ?? "command").slice(0, 200),
    state: exit_code || passed === false ? "failed" : exit_code === 0 || passed ? "passed" : "inconclusive",
  }));
  const states = [...criteria.map(({ state }) => state), verdictOf(proof.status)];
  // A proof that ran nothing says "pass", and proves nothing.
  const verdict = states.includes("failed")
    ? "failed"
    : criteria.length === 0 || states.includes("inconclusive")
      ? "inconclusive"
      : "passed";
  const task = proof.task_id && taskKey(proof.task_id);
  const kind = file.includes("/integration/") ? "integration" : "test";
  draft.add({
    type: "review",
    kind,
    key: stem(file),
    file,
    at: proof.created_at,
    task,
    by: task ? "proof" : stem(file),
    verdict,
    stated: proof.status,
    criteria,
  });
  if (!task || draft.task(task).status !== "unknown") return;
  const unproved = draft.head.status === "complete" ? "failed" : "in_progress";
  draft.task(task, { file, owner: "executor", status: verdict === "failed" ? unproved : "completed" });
}

function readReview(draft: Draft, file: string, json: unknown): void {
  const review = parseInput(Review, json);
  const findings = review.findings.map(({ id, severity, title, message, description, is_new }) => ({
    key: id,
    summary: title ?? message ?? description ?? "No description",
    stated: severity,
    severity: severityOf(severity),
    status: is_new === false ? "accepted" : "open",
  }));
  const task = review.subtask_id && taskKey(review.subtask_id);
  draft.add({
    type: "review",
    // Findings on a subtask come from its static analysis.
    kind: task ? "test" : "review",
    key: stem(file),
    file,
    at: review.created_at,
    task,
    by: task ? "analysis" : review.role,
    mode: readMode(review.mode ?? (review.phase === "review" ? null : review.phase)),
    round: review.loop_number || null,
    stated: review.status,
    verdict: verdictFrom(findings, review.status) ?? (findings.length === 0 ? "passed" : null),
    findings,
  });
}

function readSubtask(draft: Draft, file: string, json: unknown): void {
  const {
    subtask_id,
    status: stated,
    summary,
    concerns,
    files_changed,
    verification_evidence,
  } = parseInput(Subtask, json);
  const task = taskKey(subtask_id ?? stem(file));
  const status = handoffOf(stated) ?? "unknown";
  draft.task(task, { file, stated, owner: "executor", status: status === "done" ? "completed" : status });
  const common = { key: task, file, task, by: "executor" };
  draft.add({ ...common, type: "handoff", status, stated, summary, changed: files_changed });
  const criteria = verification_evidence.map(([key, passed]) => ({
    key,
    state: passed ? "passed" : "failed",
  }));
  if (criteria.length > 0) draft.add({ ...common, type: "review", kind: "self_check", criteria });
  for (const concern of concerns) draft.add({ type: "concern", key: task, file, task, summary: concern });
}

function readLearning(draft: Draft, file: string, json: unknown): void {
  const { status, scope, confidence, sources, created_at: at } = parseInput(Learning, json);
  const common = { key: stem(file), file, at };
  if (status?.toLowerCase() === "proposed") {
    draft.add({
      ...common,
      type: "proposal",
      title: `A learning about ${scope}`,
      confidence,
      evidence: sources,
      scope: [scope ?? ""],
    });
  } else
    draft.add({
      ...common,
      type: "mission_decision",
      summary: `The learning about ${scope}`,
      outcome: status,
    });
}

function readManifest(draft: Draft, _file: string, json: unknown): void {
  const manifest = parseInput(shape({ created_at: When, status: Word }), json);
  draft.head.startedAt ??= manifest.created_at;
  draft.head.stated ??= manifest.status;
}
