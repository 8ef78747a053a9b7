import { ids } from "@/server/contract/ids";
import { askAdmission } from "@/server/intake/admission/admit";
import { DAY, HOUR, MINUTE } from "@/server/lib/time";
import { type Beat, operate, SAMPLE, type SampleRecord, sampleCaller, sampleCommit } from "./story";
import { attempt, checks, proof, setUp } from "./work";

const COHORT = setUp("shop/api", "api-agent", "atlas-2");
const AGENT = sampleCaller("Sample api-agent", "agent", COHORT.agent);
const CHANGES = 80;
const FAILED = [41, 66];
const idOf = (serial: number): string => `api-${100 + serial}`;

/** A trusted agent climbs to level 3, then breaks a critical goal and is revoked. */
export function apiStory(): Beat[] {
  const goal = {
    type: "goal",
    resource: "shop/api",
    branch: "main",
    cadence: "0 */6 * * *",
    freshFor: "P7D",
  } as const;
  const goals: SampleRecord[] = [
    {
      ...goal,
      id: "checkout@1",
      key: "checkout",
      title: "Checkout works",
      severity: "critical",
      protect: ["tests/checkout/**"],
    },
    { ...goal, id: "search@1", key: "search", title: "Search returns results", severity: "high" },
  ];
  const approval = {
    action: "autonomy.approve",
    subject: ids.cohort(SAMPLE, COHORT),
    level: 3,
    reason: "Reviewed its last 20 changes.",
  } as const;
  return [
    { ago: 28 * DAY, records: goals },
    ...Array.from({ length: CHANGES }, (_, serial) => change(serial)),
    { ago: 16 * DAY, run: (db) => operate(db, approval) },
    ...theBreak(),
  ];
}

function change(serial: number): Beat {
  const id = idOf(serial);
  const on = { commit: sampleCommit(id), parent: sampleCommit(idOf(serial - 1)) };
  const outage =
    serial % 19 === 7
      ? [
          attempt(`${id}-x`, COHORT, serial, {
            result: "failed",
            stopReason: "provider_transport_failure",
            commit: null,
          }),
        ]
      : [];
  return {
    ago: (CHANGES - serial) * 8 * HOUR,
    records: [
      ...outage,
      attempt(id, COHORT, serial),
      checks(id, FAILED.includes(serial) ? "failed" : "passed"),
      proof("checkout", id, "passed", on),
      proof("search", id, "passed", on),
    ],
  };
}

function theBreak(): Beat[] {
  const id = idOf(CHANGES);
  const on = { commit: sampleCommit(id), parent: sampleCommit(idOf(CHANGES - 1)) };
  const message = "expected the total to be 4500, got 4050";
  const cases = [{ suite: "checkout", name: "applies a coupon once", status: "failed", message } as const];
  const failure = {
    ...on,
    payload: `Sample log\n\nFAIL checkout > applies a coupon once\n  ${message}\n  at tests/checkout/coupon.test.ts:41\n`,
  };
  const links = [{ kind: "pull_request", ref: "#482", url: "https://example.com/shop/api/pull/482" }];
  const ownWord = { ...checks(id, "passed"), id: `${id}/own`, verifier: { id: COHORT.agent, kind: "model" } };
  return [
    {
      ago: 135 * MINUTE,
      from: AGENT,
      records: [attempt(id, COHORT, CHANGES, { title: "Let coupons stack", links }), ownWord],
    },
    {
      ago: 128 * MINUTE,
      records: [{ type: "judgement", id, attempt: id, verdict: "accepted", by: "sample-reviewer" }],
    },
    {
      ago: 122 * MINUTE,
      records: [proof("checkout", id, "failed", failure, cases), proof("search", id, "passed", on)],
    },
    { ago: 120 * MINUTE, records: [proof("checkout", `${id}-again`, "failed", failure, cases)] },
    { ago: 95 * MINUTE, run: (db) => askAdmission(db, AGENT, { project: SAMPLE, cohort: COHORT, level: 3 }) },
  ];
}
