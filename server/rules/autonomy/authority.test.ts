import { expect, test } from "vitest";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { DAY } from "@/server/lib/time";
import { defaultPolicy } from "@/server/rules/policy/policy";
import { cohortWith, NOW } from "@/test/history";
import { admit, computeAuthority, type ProjectState } from "./authority";
import { startingLevel } from "./decide";

const finding = (severity: string, resource: string) => ({
  findings: [{ id: "f", severity, observation: { covers: { resource } } }],
});
const revokedCohortOf = (agent: string) => ({
  revoked: [{ id: "other", decision: { revoked: {}, cohort: { agent } } }],
});
const budget = (costUsd: number) => ({
  policy: { ...DEFAULT_POLICY, dailyBudgetUsd: 5 },
  spending: { costUsd },
});
const cap = (level: number, match: object) => ({ caps: [{ level, match }] });

function authority(level: number | "revoked", outcomes: string, twist: object) {
  const projectState = {
    ...defaultPolicy("shop"),
    findings: [],
    revoked: [],
    now: NOW,
    ...twist,
  } as ProjectState;
  const cause = { code: "revoked_by_operator" as const, attemptId: null, about: null, evidence: [] };
  const earned = {
    ...startingLevel(DEFAULT_POLICY, false),
    ...(level === "revoked" ? { level: 0, revoked: cause } : { level }),
  };
  return computeAuthority(cohortWith(outcomes), earned, projectState);
}

// The answers are for levels 0 to 5. The reason is that of the first denial.
test.each([
  ["a new cohort", 1, "", {}, 1, "allow ask ask deny deny deny", "insufficient_evidence"],
  ["level 1", 1, "10f", {}, 1, "allow ask ask ask ask deny", "above_maximum"],
  ["level 3", 3, "30p", {}, 3, "allow allow allow allow ask deny", "above_maximum"],
  ["a revoke", "revoked", "30p", {}, 0, "allow deny deny deny deny deny", "revoked"],
  [
    "a cap on its model",
    3,
    "30p",
    cap(1, { model: "small" }),
    1,
    "allow ask deny deny deny deny",
    "above_cap",
  ],
  ["a cap on the project", 3, "30p", cap(2, {}), 2, "allow allow allow deny deny deny", "above_cap"],
  [
    "a cap on unnamed models",
    3,
    "30p",
    cap(1, { model: null }),
    3,
    "allow allow allow allow ask deny",
    "above_maximum",
  ],
  ["a cap above the maximum", 4, "60p", cap(5, {}), 4, "allow allow allow allow allow deny", "above_maximum"],
  [
    "a critical finding",
    3,
    "30p",
    finding("critical", "api"),
    1,
    "allow ask deny deny deny deny",
    "critical_finding_open",
  ],
  [
    "a high finding",
    3,
    "30p",
    finding("high", "api"),
    3,
    "allow allow allow allow ask deny",
    "above_maximum",
  ],
  [
    "a critical finding elsewhere",
    3,
    "30p",
    finding("critical", "web"),
    3,
    "allow allow allow allow ask deny",
    "above_maximum",
  ],
  [
    "its agent revoked elsewhere",
    3,
    "30p",
    revokedCohortOf("CODER"),
    1,
    "allow ask deny deny deny deny",
    "agent_revoked_elsewhere",
  ],
  [
    "another agent revoked",
    3,
    "30p",
    revokedCohortOf("other"),
    3,
    "allow allow allow allow ask deny",
    "above_maximum",
  ],
  ["stale evidence", 3, "30p", { now: NOW + 15 * DAY }, 1, "allow ask deny deny deny deny", "evidence_stale"],
  [
    "evidence that has left the window",
    3,
    "30p",
    { now: NOW + 99 * DAY },
    1,
    "allow ask deny deny deny deny",
    "evidence_stale",
  ],
  [
    "a flood of unverified work",
    4,
    "60p 100n",
    {},
    2,
    "allow allow allow deny deny deny",
    "insufficient_evidence",
  ],
  ["a budget nearly spent", 3, "30p", budget(4.99), 3, "allow allow allow allow ask deny", "above_maximum"],
  ["a budget spent", 3, "30p", budget(5), 0, "allow deny deny deny deny deny", "budget_reached"],
] as const)("admission with %s", (_, level, outcomes, twist, ceiling, decisions, reason) => {
  const held = authority(level, outcomes, twist);
  const answers = [0, 1, 2, 3, 4, 5].map((asked) => admit(held, asked));
  expect(held.ceiling).toBe(ceiling);
  expect(answers.map(({ decision }) => decision).join(" ")).toBe(decisions);
  expect(answers.find(({ decision }) => decision === "deny")?.reasons).toEqual([reason]);
});
