import type { Database } from "@/db/database";
import { goals } from "@/db/schema/proofs";
import { ids } from "@/server/contract/ids";
import type { ScanResult } from "@/server/contract/records/scan";
import { commit } from "@/server/ledger/commit";
import { settle } from "@/server/ledger/settle";
import { rowAt } from "@/server/ledger/state";
import { DAY, HOUR, MINUTE } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import { dueOccurrence } from "@/server/rules/proofs/schedule";
import { type Beat, SAMPLE, type SampleRecord, sampleCommit } from "./story";
import { proof } from "./work";

const GOAL = "catalogue";
const SUBJECT = ids.goal(SAMPLE, GOAL);
const FIRED_AGO = 2 * HOUR;
/** The worker was down on the two days that are left out. */
const DAYS_FIRED = [5, 4, 1, 0];

const OLD: ScanResult[] = [
  {
    key: "hash",
    rule: "weak-hash",
    severity: "high",
    file: "src/legacy/etag.ts",
    line: 12,
    message: "MD5 is not collision resistant",
  },
  {
    key: "unused",
    rule: "unused-export",
    severity: "low",
    file: "src/cart.ts",
    line: 88,
    message: "Nothing imports oldTotal",
  },
];
const NEW: ScanResult = {
  key: "redirect",
  rule: "unvalidated-redirect",
  severity: "medium",
  file: "src/sign-in.ts",
  line: 41,
  message: "The next parameter reaches a redirect unchecked",
};

/** A daily schedule that missed two days, and a scanner that finds something new. No repository is behind them. */
export function nightlyStory(): Beat[] {
  const fired = new Date(Date.now() - (FIRED_AGO + MINUTE) / 1000);
  const cadence = `${fired.getUTCMinutes()} ${fired.getUTCHours()} * * *`;
  const goal = {
    type: "goal",
    id: `${GOAL}@1`,
    key: GOAL,
    title: "The catalogue imports",
    severity: "medium",
    resource: "shop/web",
    cadence,
  } as const;
  const scan = (id: string, results: ScanResult[]): SampleRecord => ({
    type: "scan",
    id,
    tool: "sample-scanner",
    resource: "shop/web",
    results,
  });
  return [
    { ago: 6 * DAY, records: [goal, scan("first", OLD)] },
    { ago: 6 * DAY - MINUTE, run: assign },
    ...DAYS_FIRED.flatMap((day) => [
      { ago: day * DAY + FIRED_AGO, run: fire },
      {
        ago: day * DAY + FIRED_AGO - MINUTE,
        records: [proof(GOAL, `day-${day}`, "passed", { commit: sampleCommit(`catalogue-${day}`) })],
      },
    ]),
    { ago: 4 * HOUR, records: [scan("second", [...OLD.slice(0, 1), NEW])] },
  ];
}

function assign(db: Database): Promise<unknown> {
  return commit(db, (open) =>
    settle(open, SAMPLE, WORKBENCH, [
      { type: "runner.assigned", subject: SUBJECT, body: { goal: GOAL, assigned: true } },
    ]),
  );
}

function fire(db: Database): Promise<void> {
  return commit(db, async (open) => {
    const goal = await rowAt(open, goals, SUBJECT);
    const due = goal && dueOccurrence(goal, open.watermark);
    if (due)
      await settle(open, SAMPLE, WORKBENCH, [
        { type: "schedule.fired", subject: SUBJECT, body: { goal: GOAL, ...due } },
      ]);
  });
}
