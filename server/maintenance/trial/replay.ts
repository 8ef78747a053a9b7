import type { Decision } from "@/db/schema/autonomy";
import type { Policy } from "@/server/contract/policy";
import { MemoryStore } from "@/server/ledger/memory-store";
import { byId, distinct } from "@/server/lib/collections";
import { giveWay } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import { actOnCohort, repeatDecision } from "@/server/rules/autonomy/commands";
import type { FullCase } from "@/server/rules/autonomy/decision";
import { loadCases } from "@/server/rules/autonomy/load";
import { autonomy } from "@/server/rules/autonomy/stage";
import type { Effect } from "@/server/rules/effect";
import { type Draft, type Entry, isByRules, ofType } from "@/server/rules/entry";
import { policy as policyStage } from "@/server/rules/policy/stage";
import { type Stage, type Sweep, step } from "@/server/rules/step";
import { RULES } from "@/server/rules/versions";
import { type PastCommit, READ_TABLES } from "./past";

/** One cohort's way through the levels. Its first level holds from the beginning of time. */
export type Career = {
  knownAt: Micros;
  moves: { at: Micros; level: number }[];
  proposals: number;
  last: Decision;
};

/** By cohort. */
export type Careers = Record<"actual" | "tried", Map<string, Career>>;

/** Decides every level again in memory, as if this policy had been in force from the start. */
export async function replayLevels(
  project: string,
  policy: Policy,
  past: AsyncIterable<PastCommit>,
): Promise<Careers> {
  const store = new MemoryStore(project);
  const actual = new Register();
  const tried = new Register();

  async function settle(
    now: Micros,
    drafts: Draft[],
    stored: Stage[] = [],
    sweep?: Sweep,
  ): Promise<string[]> {
    const context = { store, rules: RULES, now, sweep };
    const done = await step([policyStage, ...stored, autonomy], context, await store.append(drafts, now));
    return ofType(done.entries, "autonomy.decided").map((entry) => tried.note(entry));
  }

  async function act(now: Micros, id: string, take: (given: FullCase) => Effect): Promise<void> {
    const [given] = await loadCases(store, [...(await store.get("cohorts", [id])).values()], now);
    const effect = given ? take(given) : [];
    if (!("refused" in effect)) await settle(now, effect);
  }

  await settle(0, [{ type: "rules.adopted", subject: project, body: { version: RULES.version, policy } }]);
  for await (const { position, rows, entries, isSweep } of past) {
    await giveWay();
    const decided = ofType(entries, "autonomy.decided");
    const moved = decided.map((entry) => actual.note(entry));
    const caps = ofType(entries, "autonomy.capped", "autonomy.uncapped");
    const sweep = isSweep ? { cohortIds: moved, allElse: false } : undefined;
    moved.push(...(await settle(position, caps, [fromStored(rows)], sweep)));
    for (const entry of decided.filter((each) => !isByRules(each)))
      await act(position, entry.subject, (given) => repeatDecision(given, entry));

    // Nobody can be asked now. A level that the cohort really held is taken as approved.
    for (const subject of distinct(moved)) {
      const level = tried.careers.get(subject)?.last.proposed;
      if (!level || level > (actual.careers.get(subject)?.last.level ?? 0)) continue;
      const request = { requestId: "", subject, expectedRevision: 0, level };
      await act(position, subject, (given) => actOnCohort(given, { ...request, action: "autonomy.approve" }));
    }
  }
  return { actual: actual.careers, tried: tried.careers };
}

/** Stands in for the stages between the policy and autonomy. */
function fromStored(rows: PastCommit["rows"]): Stage {
  return async (current) => {
    for (const table of READ_TABLES)
      if (rows[table].length > 0)
        await current.update(table, byId<{ id: string }>(rows[table]), (_, row) => row as never);
  };
}

class Register {
  readonly careers = new Map<string, Career>();
  /** A proposal that lapses during a hold and comes back is still one. */
  private readonly asked = new Set<string>();

  /** Gives the cohort's id. */
  note({ subject, position, body }: Entry<"autonomy.decided">): string {
    const start = {
      knownAt: position,
      moves: [{ at: -1, level: body.previous ?? body.level }],
      proposals: 0,
      last: body,
    };
    const career = this.careers.get(subject) ?? start;
    const hasMoved = body.level !== career.moves.at(-1)?.level;
    if (hasMoved) career.moves.push({ at: position, level: body.level });
    if (hasMoved || body.reasons.includes("declined")) this.asked.delete(subject);
    if (body.proposed !== null && !this.asked.has(subject)) {
      this.asked.add(subject);
      career.proposals++;
    }
    this.careers.set(subject, { ...career, last: body });
    return subject;
  }
}
