import { expect, test } from "vitest";
import type { Finding, Observation } from "@/db/schema/sentinel";
import { ActionRequest } from "@/server/contract/requests/action";
import { DAY, formatTime, HOUR } from "@/server/lib/time";
import { entryOf, NOW } from "@/test/history";
import { actOnFinding } from "./commands";
import { affectsAuthority, evolve, isEscalated, reconcile, stateAt } from "./finding";

type Step = (finding: Finding | undefined) => Finding | undefined;

const OBSERVATION: Observation = {
  severity: "high",
  title: "It broke",
  reason: "rolled_back",
  detail: null,
  causes: ["first"],
  evidence: ["e1"],
  context: {},
  covers: { cohorts: ["c"] },
};

const sees =
  (fields: Partial<Observation> | null = {}, retired = false): Step =>
  (finding) => {
    const observation = fields && { ...OBSERVATION, ...fields };
    const draft = reconcile(finding, {
      detector: "rollback",
      subjectKind: "attempt",
      subjectId: "a",
      observation,
      setAside: retired ? "cohort_retired" : null,
    });
    return draft ? evolve(finding, entryOf(draft)) : finding;
  };

function effectOf(finding: Finding, verb: string, span = DAY) {
  const until = verb === "suppress" ? { until: formatTime(NOW + span) } : {};
  const fields = { requestId: "r", subject: finding.id, expectedRevision: 1, reason: "Why", ...until };
  const request = ActionRequest.parse({ action: `finding.${verb}`, ...fields });
  return actOnFinding(finding, request as Parameters<typeof actOnFinding>[1], NOW);
}

const does =
  (verb: string): Step =>
  (finding) => {
    const effect = effectOf(finding!, verb);
    if ("refused" in effect) throw new Error(effect.refused);
    return evolve(finding, entryOf(effect[0]!));
  };

const after = (steps: Step[]) =>
  steps.reduce<Finding | undefined>((finding, step) => step(finding), undefined)!;
const more = { evidence: ["e2"] };
const second = { causes: ["first", "second"] };

test.each([
  ["seen twice alike", [sees(), sees()], { state: "active", observations: 1, revision: 1 }],
  ["seen with new evidence", [sees(), sees(more)], { state: "active", observations: 2, revision: 1 }],
  [
    "no longer seen",
    [sees(), sees(null)],
    { state: "resolved", resolution: "condition_cleared", revision: 2 },
  ],
  [
    "back after it resolved",
    [sees(), does("suppress"), sees(null), sees()],
    { state: "active", observations: 2, suppressedUntil: null },
  ],
  ["acknowledged and seen again", [sees(), does("acknowledge"), sees(more)], { state: "acknowledged" }],
  ["acknowledged, then has a new cause", [sees(), does("acknowledge"), sees(second)], { state: "active" }],
  [
    "suppressed, then graver",
    [sees(), does("suppress"), sees({ severity: "critical" })],
    { state: "active", severity: "critical" },
  ],
  [
    "suppressed, then milder",
    [sees(), does("suppress"), sees({ severity: "low" })],
    { state: "suppressed", severity: "low", revision: 3 },
  ],
  ["unsuppressed", [sees(), does("suppress"), does("unsuppress")], { state: "active" }],
  [
    "remediated and seen again",
    [sees(), does("remediate"), sees(more)],
    { state: "resolved", resolution: "remediation_recorded" },
  ],
  ["remediated, then has a new cause", [sees(), does("remediate"), sees(second)], { state: "active" }],
  ["of a retired cohort", [sees(), sees({}, true)], { state: "resolved", resolution: "cohort_retired" }],
  ["critical, of a retired cohort", [sees({ severity: "critical" }, true)], { state: "active" }],
])("a finding that is %s", (_, steps, expected) => {
  expect(after(steps)).toMatchObject(expected);
});

test.each([
  ["acknowledge", [sees(), sees(null)], DAY, "finding_resolved"],
  ["acknowledge", [sees(), does("acknowledge")], DAY, "no_change"],
  ["unsuppress", [sees()], DAY, "no_change"],
  ["escalate", [sees(), does("escalate")], DAY, "no_change"],
  ["suppress", [sees()], 0, "suppression_out_of_range"],
  ["suppress", [sees()], 30 * DAY + 1, "suppression_out_of_range"],
])("%s is refused, example %#", (verb, steps, span, refused) => {
  expect(effectOf(after(steps), verb, span)).toEqual({ refused });
});

test("no remediation resolves what only evidence can", () => {
  const regression = { ...after([sees()]), detector: "proof_regression", subjectKind: "goal" };
  expect(effectOf(regression, "remediate")).toEqual({ refused: "evidence_only" });
});

test("a suppression ends by itself, and never lifts the effect on authority", () => {
  const finding = after([sees(), does("suppress")]);
  expect([stateAt(finding, NOW + DAY - 1), stateAt(finding, NOW + DAY)]).toEqual(["suppressed", "active"]);
  expect(affectsAuthority(finding)).toBe(true);
});

test.each([
  ["critical", [], HOUR - 1, false],
  ["critical", [], HOUR, true],
  ["high", [], DAY - 1, false],
  ["high", [], DAY, true],
  ["medium", [], 99 * DAY, false],
  ["medium", [does("escalate")], 0, true],
  ["critical", [does("acknowledge")], DAY, false],
  ["critical", [does("suppress")], 2 * HOUR, false],
  ["critical", [does("suppress")], 2 * DAY, true],
  ["critical", [does("escalate"), sees(null)], DAY, false],
] as const)("whether a %s finding is escalated, example %#", (severity, steps, age, escalated) => {
  expect(isEscalated(after([sees({ severity }), ...steps]), NOW + age)).toBe(escalated);
});
