import { DAY, HOUR } from "@/server/lib/time";
import { type Beat, sampleCommit } from "./story";
import { attempt, checks, proof, setUp } from "./work";

const LARGE = setUp("docs", "docs-agent", "atlas-2");
const SMALL = setUp("docs", "docs-agent", "birch-1");
const SMALL_FAILED = [11, 17, 21, 23, 24, 26, 27, 29];

/** Two models do the same work. The cheaper one earns level 2, slips, is demoted, and has a change rolled back. */
export function docsStory(): Beat[] {
  const goal = {
    type: "goal",
    id: "docs-build@1",
    key: "docs-build",
    title: "The docs build",
    severity: "medium",
    resource: "docs",
  } as const;
  const timeout = { commit: sampleCommit("docs-head"), detail: "Timed out after 10 minutes" };
  const blocked = {
    result: "needs_attention",
    title: "Describe the refund policy",
    workItem: "refund-policy",
    commit: null,
  };
  return [
    { ago: 28 * DAY, records: [goal] },
    ...Array.from({ length: 24 }, (_, serial) => ({
      ago: (24 - serial) * 25 * HOUR,
      records: [
        attempt(`docs-${300 + serial}`, LARGE, serial),
        checks(`docs-${300 + serial}`, serial === 15 ? "inconclusive" : "passed"),
        proof("docs-build", `daily-${serial}`, "passed", { commit: sampleCommit(`docs-main-${serial}`) }),
      ],
    })),
    ...Array.from({ length: 30 }, (_, serial) => ({
      ago: (31 - serial) * 21 * HOUR,
      records: [
        attempt(`docs-${400 + serial}`, SMALL, serial),
        checks(`docs-${400 + serial}`, SMALL_FAILED.includes(serial) ? "failed" : "passed"),
      ],
    })),
    {
      ago: 2 * DAY,
      records: [
        {
          type: "judgement",
          id: "docs-428",
          attempt: "docs-428",
          verdict: "rolled_back",
          by: "sample-reviewer",
        },
      ],
    },
    { ago: 5 * HOUR, records: [proof("docs-build", "latest", "runner_failure", timeout)] },
    { ago: 3 * HOUR, records: [attempt("docs-324", LARGE, 24, blocked)] },
  ];
}
