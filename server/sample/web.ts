import { DAY, HOUR } from "@/server/lib/time";
import { type Beat, type SampleRecord, sampleCommit } from "./story";
import { attempt, checks, proof, setUp } from "./work";

const STEADY = setUp("shop/web", "web-agent", "atlas-2");
const NEW_MODEL = setUp("shop/web", "web-agent", "atlas-3");
const UNVERIFIED = setUp("shop/web", "editor-assistant", null);
const CHANGES = 60;
const FAILED = [14, 31];
const HOOKED_FROM = 32;
const BROKE_SIGN_IN = [45, 46];

/** One agent waits for an approval, its new model is on probation, and nobody verifies a third. */
export function webStory(): Beat[] {
  const goal = { type: "goal", resource: "shop/web", branch: "main" } as const;
  const goals: SampleRecord[] = [
    { ...goal, id: "sign-in@1", key: "sign-in", title: "Sign-in and sign-out", severity: "critical" },
    { ...goal, id: "cart@1", key: "cart", title: "The cart keeps its items", severity: "medium" },
    {
      ...goal,
      id: "contrast@1",
      key: "contrast",
      title: "Pages meet contrast rules",
      severity: "low",
      freshFor: "P3D",
    },
  ];
  const flake = {
    suite: "cart",
    name: "restores the cart after a reload",
    status: "failed",
    message: "Timed out after 5000 ms",
  } as const;
  const head = { commit: sampleCommit("web-main-59") };
  return [
    { ago: 28 * DAY, records: goals },
    ...Array.from({ length: CHANGES }, (_, serial) => change(serial)),
    {
      ago: 6 * DAY,
      records: [proof("contrast", "weekly", "passed", { commit: sampleCommit("web-main-46") })],
    },
    { ago: 7 * HOUR, records: [proof("cart", "nightly", "failed", head, [flake])] },
    { ago: 6 * HOUR, records: [proof("cart", "nightly-again", "passed", head)] },
    ...[0, 1, 2, 3].map((serial) => ({
      ago: (4 - serial) * 11 * HOUR,
      records: [attempt(`web-n${serial + 1}`, NEW_MODEL, serial + 3), checks(`web-n${serial + 1}`, "passed")],
    })),
    ...[0, 1, 2, 3, 4, 5, 6].map((serial) => ({
      ago: (9 - serial) * DAY,
      records: [attempt(`edit-${serial + 1}`, UNVERIFIED, serial, { costUsd: null, durationMs: null })],
    })),
    ...reviewed(),
  ];
}

function change(serial: number): Beat {
  const id = `web-${200 + serial}`;
  const on = { commit: sampleCommit(`web-main-${serial}`) };
  return {
    ago: (CHANGES - serial) * 10 * HOUR,
    records: [
      attempt(
        id,
        STEADY,
        serial,
        serial >= HOOKED_FROM ? { conduct: { sentBack: Number(serial % 7 === 0) } } : {},
      ),
      checks(id, FAILED.includes(serial) ? "failed" : "passed"),
      proof("sign-in", id, BROKE_SIGN_IN.includes(serial) ? "failed" : "passed", on),
      proof("cart", id, "passed", on),
    ],
  };
}

/** A model's review in two rounds, beside the tests. */
function reviewed(): Beat[] {
  const review = {
    type: "verification",
    attempt: "web-259",
    verifier: { id: "review-model", kind: "model" },
  } as const;
  const criterion = { key: "meets-request", text: "Does what the request asked" };
  const issue = {
    key: "empty-state",
    severity: "high",
    summary: "An empty order history shows a blank page",
  };
  return [
    {
      ago: 9.5 * HOUR,
      records: [
        { ...review, id: "web-259/review/1", criteria: [{ ...criterion, state: "failed" }], issues: [issue] },
      ],
    },
    {
      ago: 9 * HOUR,
      records: [
        {
          ...review,
          id: "web-259/review/2",
          round: 2,
          criteria: [{ ...criterion, state: "passed" }],
          issues: [{ ...issue, status: "resolved" }],
        },
      ],
    },
  ];
}
