import { levels } from "@/db/schema/autonomy";
import { findings } from "@/db/schema/sentinel";
import { ATTEMPT_RESULTS, STOP_REASONS, VERDICTS } from "@/server/contract/records/attempt";
import type { ActionName } from "@/server/contract/requests/action";
import { act } from "@/server/intake/actions/act";
import { sortBy } from "@/server/lib/collections";
import { DAY, formatTime, HOUR, MINUTE, type Micros } from "@/server/lib/time";
import type { TestProject } from "./project";
import type { Random } from "./random";
import { attempt, freshId, goal, judgement, proof, verification } from "./records";

const COHORTS = [{}, {}, {}, {}, { model: "large" }, { agent: "risky" }, { agent: "risky", resource: "web" }];

/** A line of commits by a careful and a risky agent, with all that CI and people say of them. */
export function randomEvidence({ chance, pick, below }: Random, count: number, end: Micros): object[] {
  const records: object[] = [goal("suite", { severity: "critical" })];
  for (let index = 0; index < count; index++) {
    const [id, commit, cohort] = [`work-${index}`, `c${index}`, pick(COHORTS)];
    const slips = (share: number) => chance("agent" in cohort ? share : share / 20);
    const mishap = slips(0.4) && {
      result: pick(ATTEMPT_RESULTS),
      stopReason: pick(STOP_REASONS),
      critical: chance(0.2),
    };
    const retry = slips(0.4) && { workItem: `w${below(3)}`, try: index + 1 };
    records.push(attempt(id, { cohort, commit, costUsd: below(9) / 4, ...mishap, ...retry }));
    for (let round = 1; round <= (slips(0.4) ? below(4) : 1); round++) {
      const issues = slips(0.15) ? [{ key: "leak", severity: pick(["critical", "high"]) }] : [];
      records.push(
        verification(id, slips(0.5) ? pick(["failed", "inconclusive"] as const) : "passed", {
          round,
          issues,
        }),
      );
    }
    while (slips(0.3)) records.push(judgement(id, pick(VERDICTS)));
    const run = { parent: `c${index - 1}`, commitTime: formatTime(end - DAY + index * MINUTE) };
    const results = slips(0.4)
      ? (["failed", pick(["failed", "passed", "runner_failure"] as const)] as const)
      : (["passed"] as const);
    records.push(...results.map((result) => proof("suite", commit, result, run)));
  }
  records.push(attempt("last", { cohort: pick(COHORTS), critical: true }));
  return records.map((record, index) => ({ ...record, occurredAt: formatTime(end - HOUR + index) }));
}

/** Sends the evidence out of order, partly twice, from two senders at once, while an operator acts and time passes. */
export async function simulate(shop: TestProject, random: Random, evidence: object[]) {
  const { next, below, pick } = random;
  const queue = sortBy([...evidence.entries()], ([index]) => [index + 30 * next() ** 3]).map(
    ([, record]) => record,
  );
  const sent: object[] = [];
  const repeats = [];
  while (queue.length > 0) {
    const batches = [queue.splice(0, 1 + below(12)), queue.splice(0, below(12))];
    sent.push(...batches.flat());
    const request = await randomAction(shop, random);
    const acting = request ? [request, request].map((same) => act(shop.db, shop.callers.operator, same)) : [];
    await Promise.all([
      ...batches.map((batch) => shop.send(batch, pick(sent))),
      ...acting,
      shop.admit(below(6)),
    ]);
    if (request) repeats.push(await Promise.all(acting));
    if (random.chance(0.2)) await shop.sweep(below(24) * HOUR);
  }
  return { repeats };
}

async function randomAction(shop: TestProject, { pick, below, chance }: Random) {
  const request = (action: ActionName, { id, revision }: { id: string; revision: number }, fields = {}) => ({
    requestId: freshId("r"),
    action,
    subject: id,
    expectedRevision: revision,
    reason: "Simulated",
    ...fields,
  });
  const all = await shop.rows(levels);
  const open = (await shop.rows(findings)).filter(({ state }) => state !== "resolved");
  const proposal = all.find(({ decision }) => decision.proposed);
  if (proposal && chance(0.7))
    return request("autonomy.approve", proposal, { level: proposal.decision.proposed });
  if (all.length === 0) return undefined;
  return pick([
    request("autonomy.cap", pick(all), { level: below(6) }),
    request("autonomy.approve", pick(all), { level: below(6) }),
    ...all.filter(({ decision }) => decision.revoked).map((level) => request("autonomy.requalify", level)),
    ...(chance(0.2) ? [request("autonomy.revoke", pick(all))] : []),
    ...(open.length > 0
      ? [
          request("finding.remediate", pick(open)),
          request("finding.remediate", pick(open)),
          request("finding.suppress", pick(open), { until: shop.ahead(DAY) }),
          request("finding.acknowledge", pick(open)),
        ]
      : []),
  ]);
}
