import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { missionFormats } from "@/server/integrations/formats/missions";
import { groupBy } from "@/server/lib/collections";
import { countBy, listEvents, type Mission } from "@/server/rules/missions/mission";
import { inRounds, isGrave } from "@/server/rules/missions/reviews";
import { computeSignals, lastMarks } from "@/server/rules/missions/signals";
import { tallyMission } from "@/server/rules/missions/tally";
import { corpusPath, hasCorpus } from "@/test/corpus";
import { read } from "@/test/missions";

const setsOf = (name: string) =>
  JSON.parse(
    readFileSync(corpusPath(name, "expected.json"), "utf8").replace(
      /("open_by_severity":\s*\{[^}]*)"normal"/g,
      '$1"medium"',
    ),
  ).sets;
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const tally = (values: unknown[]) => countBy(values, String);
const mapOf = <Item>(items: Item[], entry: (item: Item) => [string, unknown]) =>
  Object.fromEntries(items.map(entry));

describe.skipIf(!hasCorpus)("real Geas folders", () => {
  const debtIn = (items: Mission["debt"]) => ({
    items: items.length,
    by_status: tally(items.map(({ status }) => status)),
    open_by_severity: tally(
      items.filter(({ status }) => status === "open").map(({ severity }) => severity ?? "unspecified"),
    ),
    by_kind: tally(items.map(({ kind }) => kind ?? "unspecified")),
  });

  test.each(["v1-2026-04-10", "v1-2026-04-11", "v3-example"])("%s gives its expected values", (set) => {
    const {
      signals_literal_paths: _literal,
      review_gap_from_events: _fromEvents,
      ...expected
    } = setsOf("geas")[set];
    const { missions, report, notes } = read("geas", corpusPath("geas", set));
    const v3 = set === "v3-example";
    const tasks = missions.flatMap(({ task }) => task);
    const reviews = missions.flatMap(({ review }) => review);
    const files = [...reviews, ...missions.flatMap(({ handoff }) => handoff)].filter(({ key }) =>
      key.includes("/evidence/"),
    );
    const evidence = files.filter(({ task }) => task);
    const roles = v3
      ? { handoff: "implementation", review: "review", test: "verification", challenge: "challenger" }
      : { handoff: "implementer", review: "reviewer", test: "tester", challenge: "authority" };
    const ofKind = (kind: string) => reviews.filter((review) => review.kind === kind);
    const events = missions.flatMap(listEvents);

    const common = {
      missions: missions.length,
      layout: missions[0]?.head?.layout,
      tasks: tasks.length,
      tasks_by_status: tally(tasks.map(({ stated }) => stated)),
      evidence_files: evidence.length,
      evidence_by_role: tally(
        evidence.map((each) => roles[("kind" in each ? each.kind : each.type) as "handoff"]),
      ),
      evidence_by_verdict: tally(evidence.map(({ stated }) => stated ?? "none")),
      debt: debtIn(missions.flatMap(({ debt }) => debt)),
      signals: mapOf(report("health").signals, ({ name, value, triggered }) => [name, { value, triggered }]),
    };
    const rest = v3
      ? {
          gap: report("health").gaps,
          user_judgments: tally(missions[0]!.mission_decision.map(({ outcome }) => outcome)),
        }
      : {
          tasks_by_risk: tally(tasks.map(({ risk }) => risk)),
          gate_verdicts: tally(ofKind("gate").map(({ stated }) => stated)),
          final_verdicts: tally(ofKind("verdict").map(({ stated }) => stated)),
          self_check_confidence: tally(ofKind("self_check").map(({ confidence }) => confidence)),
          phase_level_evidence_files: files.length - evidence.length,
          events: events.length,
          events_by_type: tally(events.map(({ name }) => name)),
          last_5_tasks: lastMarks(missions.map(tallyMission), "reviews", 5).map(({ name }) => name),
          per_mission: mapOf(missions, (mission) => {
            const { debt, gaps } = report("health", mission.key);
            return [
              mission.key,
              {
                tasks: mission.task.length,
                tasks_by_status: tally(mission.task.map(({ stated }) => stated)),
                phase_reviews: mission.phase.length,
                debt: {
                  items: debt.total,
                  by_status: debt.byStatus,
                  open_by_severity: debt.openBySeverity,
                  by_kind: debt.byKind,
                },
                debt_stagnation: computeSignals([tallyMission(mission)]).find(
                  ({ name }) => name === "debt_stagnation",
                )?.value,
                gap_assessments: mission.gaps.length,
                gap: {
                  file: `${gaps.key}.json`,
                  fully_delivered: gaps.delivered.length,
                  partially_delivered: gaps.partial.length,
                  not_delivered: gaps.missing.length,
                  closure_ratio: gaps.closureRatio,
                },
              },
            ];
          }),
        };
    expect({ ...common, ...rest }).toEqual(expected);
    expect(notes).toEqual([]);
    expect(missionFormats(corpusPath("geas", set))).toEqual(["geas"]);
  });
});

describe.skipIf(!hasCorpus)("real Guild folders", () => {
  test.each(["amux", "beluga-ai", "dogfood-simulated", "gnomarchi", "guild-self-build"])(
    "%s gives its expected values",
    (set) => {
      const expected = setsOf("guild")[set];
      const { missions, report, notes } = read("guild", corpusPath("guild", set));
      // A reflection without a run folder is a mission too, and no run.
      const runs = missions.filter(({ key }) => existsSync(corpusPath("guild", set, ".guild/runs", key)));
      const receipts = runs.flatMap(({ handoff }) => handoff);
      const resultsOf = ({ review }: Mission) =>
        inRounds(review.filter(({ file }) => /result-\d+\.json$/.test(file!)));
      const results = runs.flatMap(resultsOf);
      const verifyOf = ({ review }: Mission) =>
        review.find(({ key }) => key === "verify")?.verdict?.replace("ed", "");
      const loopsOf = ({ artifact }: Mission) => artifact.filter(({ kind }) => kind === "discussion").length;
      const reflected = missions.filter(({ reflection }) => reflection.length > 0);
      const lessons = reflected.flatMap(({ reflection }) => reflection[0]?.lessons ?? []);

      const inEnvelope = ({ form, followups }: Mission["handoff"][number]) =>
        form.includes("envelope followups") ? followups.length : 0;

      expect({
        runs: runs.length,
        runs_by_status: tally(runs.map(({ head }) => head?.stated ?? "unknown")),
        handoff_receipts: receipts.length,
        receipts_with_envelope: receipts.filter(({ defects }) => defects.length === 0).length,
        receipts_by_status: tally(receipts.map(({ status }) => status)),
        loop_handoffs: sum(runs.map(loopsOf)),
        followups: sum(receipts.map(({ followups }) => followups.length)),
        envelope_followups: sum(receipts.map(inEnvelope)),
        assumptions: sum(receipts.map(({ assumptions }) => assumptions.length)),
        issues: sum(receipts.map(({ issues }) => issues.length)),
        verify_results: tally(runs.map((run) => verifyOf(run) ?? "absent")),
        review_results: results.length,
        review_results_by_verdict: tally(results.map(({ stated }) => stated)),
        blocking_findings: results.flatMap(({ findings }) => findings).filter(isGrave).length,
        reflections: reflected.length,
        skill_mentions: tally(
          lessons.filter(({ kind }) => kind === "skill_improvement").map(({ target }) => target),
        ),
        cross_run_proposals: report("reflection").cross_run_proposals,
        skip_streak: report("reflection").skip_streak.length,
        per_reflection: mapOf(reflected, (mission) => {
          const { written, claims } = report("reflection", mission.key);
          return [
            `${mission.reflection[0]?.key}.md`,
            {
              proposal_counts: written.proposal_counts,
              legacy_proposal_counts:
                claims.length > 0
                  ? mapOf(claims, ({ name, claimed }) => [name.split(".")[1], claimed])
                  : null,
              declared_significance: written.declared,
              computed_significance: written.computed,
              codex_review: written.adversarial_review?.toUpperCase() ?? null,
              run_directory_present: runs.includes(mission),
            },
          ];
        }),
        per_run: mapOf(runs, (run) => {
          const lanes = run.task.filter(({ stated }) => stated);
          const gates = [...groupBy(resultsOf(run), ({ file }) => file!.split("/").at(-2)!)];
          return [
            run.key,
            {
              status: run.head?.stated ?? "unknown",
              verify: verifyOf(run) ?? null,
              loop_handoffs: loopsOf(run),
              lanes_by_status: lanes.length > 0 ? tally(lanes.map(({ stated }) => stated)) : null,
              events: listEvents(run).length,
              review_gates: mapOf(gates, ([gate, rounds]) => [
                gate,
                { rounds: rounds.length, last_verdict: rounds.at(-1)?.stated },
              ]),
              receipts: mapOf(run.handoff, (receipt) => [
                `${receipt.key}.md`,
                {
                  task_id: receipt.task,
                  status: receipt.status,
                  has_frontmatter: receipt.form.includes("front matter"),
                  has_envelope: receipt.form.includes("envelope"),
                  followups: receipt.followups.length,
                  envelope_followups: inEnvelope(receipt),
                  assumptions: receipt.assumptions.length,
                  issues: receipt.issues.length,
                },
              ]),
            },
          ];
        }),
      }).toEqual(expected);
      expect(notes).toEqual([]);
    },
  );
});

describe.skipIf(!hasCorpus)("real Wazir files", () => {
  test("learnings of both shapes go to their runs", () => {
    const { missions, mission } = read("wazir", corpusPath("wazir/real-learnings"));
    expect(mapOf(missions, ({ key, proposal }) => [key, proposal.length])).toEqual({
      "run-20260319-160838": 2,
      "run-20260320-023639": 3,
    });
    expect(mission("run-20260319-160838").proposal[0]).toMatchObject({
      confidence: "high",
      scope: ["clarifier", "planner", "all", "process", "quality"],
    });
    expect(mission().proposal[0]).toMatchObject({
      confidence: "high",
      scope: ["executor", "node", "esm", "cli", "warnings"],
    });
  });

  test("cross-model reviews give the findings of their sections, and none for an empty one", () => {
    const { review } = read("wazir", corpusPath("wazir/real-codex-reviews")).mission();
    expect(
      review.map(({ verdict, findings }) => [verdict, tally(findings.map(({ severity }) => severity))]),
    ).toEqual([
      ["failed", { high: 2, medium: 2, low: 1 }],
      ["failed", { high: 4, medium: 1, low: 1 }],
    ]);
  });

  test("each example artifact is recognised by its fields", () => {
    const { records, report, notes } = read("wazir", corpusPath("wazir/upstream-examples"));
    expect(new Set(records.flatMap((record) => ("file" in record ? record.file : []))).size).toBe(9);
    expect(report("review").phases).toEqual([
      { phase: "verify", stated: "continue", computed: "continue", flags: [] },
    ]);
    expect(report("collection").summary.byStatus).toEqual({ completed: 1, failed: 1 });
    expect(notes).toEqual([]);
  });
});

describe.skipIf(!hasCorpus)("the reports of real folders", () => {
  test("a Geas mission whose gates passed is not called unverified", () => {
    const { missions, report } = read("geas", corpusPath("geas", "v1-2026-04-11"));
    expect(missions.map(({ key }) => report("reflection", key).unmet)).toEqual([[], [], []]);
  });

  test("the amux run, with a blocked task, is not called fully aligned", () => {
    const { markdown } = read("guild", corpusPath("guild", "amux"));
    const printed = markdown("collection", "run-8c2926bb-2ebe-4166-8b77-84c0de3e12c0");
    expect(printed).toContain("Unblock the tasks that cannot go on: T6-qa.");
    expect(printed).not.toContain("fully aligned");
  });
});
