import type { CriterionState, Dimensions } from "@/server/contract/records/attempt";
import type { ProofResult, TestCase } from "@/server/contract/records/proof";
import { type SampleRecord, sampleCommit } from "./story";

type Of<Type> = Partial<Extract<SampleRecord, { type: Type }>>;

const VERBS = ["Fix", "Speed up", "Simplify", "Add tests for", "Validate", "Tidy", "Document"];
const THINGS: Record<string, string[]> = {
  "shop/api": ["order totals", "the stock check", "coupon codes", "search ranking", "refunds", "tax rates"],
  "shop/web": ["the cart page", "the address form", "product images", "the sign-in form", "order history"],
  docs: ["the setup guide", "the API reference", "release notes", "the webhook guide"],
};

export function setUp(resource: string, agent: string, model: string | null): Dimensions {
  return { resource, capability: "code-change", agent, harness: "2", model, config: null };
}

export function attempt(
  id: string,
  cohort: Dimensions,
  serial: number,
  fields: Of<"attempt"> = {},
): SampleRecord {
  const things = THINGS[cohort.resource ?? ""] ?? [];
  return {
    type: "attempt",
    id,
    cohort,
    title: `${VERBS[serial % VERBS.length]} ${things[serial % things.length]}`,
    result: "completed",
    commit: sampleCommit(id),
    costUsd: (cohort.model?.startsWith("birch") ? 12 + ((serial * 7) % 15) : 30 + ((serial * 37) % 45)) / 100,
    durationMs: (70 + ((serial * 53) % 240)) * 1000,
    ...fields,
  };
}

export function checks(attemptId: string, tests: CriterionState, round = 1): SampleRecord {
  return {
    type: "verification",
    id: `${attemptId}/ci/${round}`,
    attempt: attemptId,
    round,
    verifier: { id: "ci", kind: "deterministic" },
    criteria: [
      { key: "unit-tests", text: "Unit tests pass", state: tests },
      { key: "types", text: "It type-checks", state: "passed" },
      { key: "lint", text: "The linter is quiet", state: "passed" },
    ],
  };
}

export function proof(
  goal: string,
  id: string,
  result: ProofResult,
  fields: Of<"proof"> = {},
  cases: TestCase[] = [],
): SampleRecord {
  const tests = 8 + goal.length;
  const failed = result === "failed" ? Math.max(1, cases.length) : 0;
  const counts =
    result === "passed" || result === "failed" ? { tests, passed: tests - failed, failed } : null;
  return { type: "proof", id: `${goal}/${id}`, goal, branch: "main", result, counts, cases, ...fields };
}
