import * as z from "zod";
import { LIST_LENGTH_MAX } from "@/server/contract/limits";
import type { Track } from "@/server/contract/records/mission/work";
import type { Draft, Series } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import { label } from "@/server/integrations/formats/missions/markdown";
import {
  all,
  Figure,
  named,
  Sentences,
  severityOf,
  shape,
  When,
  Word,
} from "@/server/integrations/formats/missions/values";
import { distinct, sortBy } from "@/server/lib/collections";
import { DebtItem, debtFrom } from "./debt";
import { readEvents } from "./events";
import { readEvidence, readTask } from "./tasks";

const Run = shape({ status: Word, phase: Word, mission_id: Word });
const Spec = shape({ mission: Word, done_when: Word, risk_notes: Sentences, created_at: When });
const PhaseReview = shape({
  mission_phase: Word,
  status: Word,
  next_phase: Word,
  summary: Word,
  gate_criteria_unmet: Sentences,
  risk_notes: Sentences,
  created_at: When,
});
const Vote = shape({ decision_id: Word, voter: Word, vote: Word, rationale: Word, created_at: When });
const Register = shape({ items: all(DebtItem), rollup_by_severity: named(Figure), created_at: When });
const Assessment = shape({
  fully_delivered: Sentences,
  partially_delivered: Sentences,
  not_delivered: Sentences,
  intentional_cuts: Sentences,
  unexpected_additions: Sentences,
  recommended_followups: Sentences,
  items: all(shape({ goal: Word, delivery_status: Word })),
  created_at: When,
});
const HealthCheck = shape({
  signals: all(shape({ name: Word, value: z.union([Figure, Word]) })),
  created_at: When,
  timestamp: When,
});
const MemoryIndex = z.preprocess(
  (index) => ({ entries: Array.isArray(index) ? index : (Object(index).entries ?? Object(index).memories) }),
  z.object({ entries: z.array(shape({ reuse_count: Figure, state: Word, contradiction_count: Figure })) }),
);

export function readV1(series: Series): void {
  const { folder } = series;
  const run = series.json(".geas/state/run.json", Run);
  for (const path of folder.folders(".geas/missions")) readMission(series.mission(stem(path), path), path);
  const newest = (): Draft | undefined =>
    sortBy([...series.missions.values()], ({ head, key }) => [head.startedAt ?? "", key]).at(-1);
  // The reporting specification keeps one mission's files at the top, with no folder of its own.
  const atTop = ["tasks", "evolution", ...(newest() ? [] : ["ledger", "state/memory-index.json"])];
  if (atTop.some((path) => folder.has(`.geas/${path}`))) {
    readMission(series.mission(run?.mission_id ?? newest()?.key ?? folder.projectName, ".geas"), ".geas");
  }
  const current = series.missions.get(run?.mission_id ?? "");
  if (current && run?.status === "in_progress" && current.head.status !== "blocked") {
    current.head = { ...current.head, status: "active", phase: run.phase ?? current.head.phase };
  }
  readEvents(series, current ?? newest());
  readMemory(series, newest());
  readHealthCheck(series);
}

function readMission(draft: Draft, path: string): void {
  const { folder } = draft;
  const spec = draft.json(`${path}/spec.json`, Spec);
  const tracks: Track[] = ["reviews", "verdicts", "gates", "confidence"];
  draft.head = { layout: "v1", status: "planned", tracks, ...draft.head };
  if (spec)
    draft.head = {
      ...draft.head,
      title: spec.mission,
      goal: spec.done_when,
      risks: spec.risk_notes,
      startedAt: spec.created_at,
    };
  for (const task of folder.folders(`${path}/tasks`)) readTask(draft, task);
  for (const phase of ["polishing", "evolution"]) readEvidence(draft, `${path}/${phase}/evidence`, null);
  readPhases(draft, path);
  readRegister(draft, `${path}/evolution/debt-register.json`);
  for (const file of folder.files(`${path}/evolution`, /^gap-assessment.*\.json$/i))
    readAssessment(draft, file);
  for (const file of folder.walk(`${path}/decisions`, /\.json$/i)) {
    const vote = draft.json(file, Vote);
    if (!vote) continue;
    const summary = `${file.includes("/pending/") ? "Pending " : ""}${vote.decision_id ?? stem(file)}`;
    draft.add({
      type: "mission_decision",
      key: stem(file),
      file,
      at: vote.created_at,
      summary,
      by: vote.voter,
      outcome: vote.vote,
      rationale: vote.rationale,
    });
  }
  readOwnReports(draft, path);
}

function readPhases(draft: Draft, path: string): void {
  for (const file of draft.folder.files(`${path}/phase-reviews`, /\.json$/i)) {
    const review = draft.json(file, PhaseReview);
    if (!review) continue;
    const { status: stated, next_phase: next, created_at: at, summary } = review;
    const name = review.mission_phase ?? stem(file);
    const risks = review.risk_notes.map((risk) => ({ summary: risk }));
    draft.add({
      type: "phase",
      key: stem(file),
      file,
      at,
      name,
      stated,
      next,
      summary,
      unmet: review.gate_criteria_unmet,
      risks,
    });
    draft.add({
      type: "mission_decision",
      key: stem(file),
      file,
      at,
      summary: `Review of ${name}`,
      outcome: stated,
    });
  }
  const last = sortBy(draft.all("phase"), ({ at }) => [at ?? ""]).at(-1);
  if (!last) return;
  const stopped = /^(blocked|escalated)$/i.test(last.stated ?? "");
  const ended = !stopped && last.next?.toLowerCase() === "complete";
  draft.head.status = stopped ? "blocked" : ended ? "complete" : "active";
  draft.head.phase = stopped ? last.name : ended ? null : (last.next ?? last.name);
  draft.head.finishedAt = ended ? last.at : null;
}

function readRegister(draft: Draft, file: string): void {
  const register = draft.json(file, Register);
  if (!register) return;
  draft.head.tracks = distinct([...(draft.head.tracks ?? []), "debt"]);
  for (const item of register.items) debtFrom(draft, item, file, register.created_at);
  const values = register.rollup_by_severity.map(([name, count]) => ({
    name: `debt.${severityOf(name) ?? name}`,
    value: count ?? 0,
  }));
  if (values.length > 0)
    draft.add({ type: "claim", key: stem(file), file, at: register.created_at, report: "health", values });
}

function readAssessment(draft: Draft, file: string): void {
  const gaps = draft.json(file, Assessment);
  if (!gaps) return;
  const group = (name: "fully_delivered" | "partially_delivered" | "not_delivered"): string[] => [
    ...gaps[name],
    ...gaps.items.flatMap(
      ({ goal, delivery_status }) => (delivery_status?.toLowerCase() === name && goal) || [],
    ),
  ];
  draft.add({
    type: "gaps",
    key: stem(file),
    file,
    at: gaps.created_at,
    delivered: group("fully_delivered"),
    partial: group("partially_delivered"),
    missing: group("not_delivered"),
    cut: gaps.intentional_cuts,
    added: gaps.unexpected_additions,
    followups: gaps.recommended_followups,
  });
}

function readOwnReports(draft: Draft, path: string): void {
  const { folder } = draft;
  const files = [
    ...folder.files(path, /^mission-(briefing|summary)\.md$/i),
    ...folder.files(`${path}/phase-reviews`, /-briefing\.md$/i),
    ...folder.files(`${path}/summaries`, /\.md$/i),
  ];
  for (const file of files) {
    const page = draft.markdown(file);
    if (!page) continue;
    const phase = draft.all("phase").findLast(({ name }) => stem(file) === `${name}-briefing`);
    const verdict = /^(pass|fail)/i.exec(label(page.body, "verdict") ?? "")?.[0].toLowerCase();
    draft.add({
      type: "claim",
      key: stem(file),
      file,
      at: phase?.at ?? draft.head.finishedAt,
      report: /briefing/i.test(stem(file)) ? "briefing" : "summary",
      values: verdict ? [{ name: "verdict", value: verdict }] : [],
      payload: page.text,
    });
  }
}

/** The index belongs to the folder, and goes with its newest mission. */
function readMemory(series: Series, draft: Draft | undefined): void {
  const file = ".geas/state/memory-index.json";
  const index = series.json(file, MemoryIndex);
  if (!index || !draft) return;
  draft.head.tracks = distinct([...(draft.head.tracks ?? []), "memory"]);
  const entries = index.entries.map((entry) => ({
    reuses: entry.reuse_count,
    state: entry.state?.toLowerCase(),
    contradictions: entry.contradiction_count,
  }));
  for (let from = 0; from < Math.max(entries.length, 1); from += LIST_LENGTH_MAX) {
    draft.add({
      type: "memory",
      key: `index#${from}`,
      file,
      items: entries.slice(from, from + LIST_LENGTH_MAX),
    });
  }
}

function readHealthCheck(series: Series): void {
  const file = ".geas/state/health-check.json";
  const check = series.json(file, HealthCheck);
  if (!check) return;
  const values = check.signals.flatMap(({ name, value }) =>
    name && value !== null ? { name: `signal.${name}`, value } : [],
  );
  for (const draft of series.missions.values()) {
    draft.add({
      type: "claim",
      key: stem(file),
      file,
      at: check.created_at ?? check.timestamp,
      report: "health",
      values,
    });
  }
}
