import type { Block } from "@/server/contract/records/mission/document";
import {
  LESSON_KINDS,
  type Lesson,
  type LessonKind,
  type Significance,
} from "@/server/contract/records/mission/lessons";
import { distinct, groupBy } from "@/server/lib/collections";
import { heading, list, section, shown, table, text } from "@/server/reporting/blocks";
import {
  listLessons,
  rateSignificance,
  verificationPassed,
  writtenReflection,
} from "@/server/rules/missions/lessons";
import { keepTrueSentences, type Mission } from "@/server/rules/missions/mission";
import { currentReviews } from "@/server/rules/missions/reviews";
import {
  acrossRuns,
  oldestFirst,
  type RunProposal,
  SKIP_STREAK_MAX,
  skipStreak,
} from "@/server/rules/missions/series";
import { missionSuggestions } from "@/server/rules/missions/suggestions";
import { tasksInOrder } from "@/server/rules/missions/tasks";
import { type Basis, type Report, words } from "./layout";

const TITLES: Record<LessonKind, string> = {
  skill_improvement: "Skill improvement",
  missing_specialist: "Missing specialist",
  context_issues: "Context issues",
  followup_backlog: "Followup backlog",
};

/** The tool's own reflection, checked against its own lists. */
type Written = {
  declared: Significance | null;
  computed: Significance | null;
  proposal_counts: Record<LessonKind, number> | null;
  adversarial_review: string | null;
};

export type Reflection = {
  /** Null when there is nothing to reflect on. */
  significance: Significance | null;
  /** Why a reflection is not yet due. */
  unmet: string[];
  proposals: Record<LessonKind, Lesson[]>;
  proposal_counts: Record<LessonKind, number>;
  written: Written | null;
  skip_streak: { length: number; blocking: boolean; run_ids: string[] };
  cross_run_proposals: RunProposal[];
  feedback: { title: string; class: string }[];
};

function byKind<Value>(lessons: Lesson[], of: (group: Lesson[]) => Value): Record<LessonKind, Value> {
  const groups = LESSON_KINDS.map((kind) => [kind, of(lessons.filter((lesson) => lesson.kind === kind))]);
  return Object.fromEntries(groups);
}

export function reflection({ mission, series }: Basis): Report<Reflection> {
  const lessons = listLessons(mission);
  const runs = oldestFirst(series);
  const earlier = runs
    .slice(
      0,
      runs.findIndex((run) => run.mission === mission.key),
    )
    .map(({ skills }) => skills);
  const own = writtenReflection(mission);
  const streak = skipStreak(series);
  const reflected =
    lessons.length > 0 || mission.handoff.length > 0 || mission.reflection.some((each) => each.lessons);
  const values: Reflection = {
    significance: reflected ? rateSignificance(lessons, earlier) : null,
    unmet: unmetConditions(mission),
    proposals: byKind(lessons, (group) => group),
    proposal_counts: byKind(lessons, (group) => group.length),
    written: own
      ? {
          declared: own.significance,
          computed: own.lessons && rateSignificance(own.lessons, earlier),
          proposal_counts: own.lessons && byKind(own.lessons, (group) => group.length),
          adversarial_review: own.adversarialReview,
        }
      : null,
    skip_streak: { length: streak.length, blocking: streak.length >= SKIP_STREAK_MAX, run_ids: streak },
    cross_run_proposals: acrossRuns(series),
    feedback: missionSuggestions(mission).flatMap(({ title, feedback }) =>
      feedback ? [{ title, class: feedback.class }] : [],
    ),
  };
  return {
    values,
    blocks: layOut(
      values,
      series.some(({ skipped }) => skipped !== null),
    ),
  };
}

function unmetConditions(mission: Mission): string[] {
  const counters = mission.head?.counters;
  const others = keepTrueSentences([
    [mission.handoff.length === 0, "No specialist handed anything off."],
    [
      !counters?.filesChanged && !mission.handoff.some(({ changed }) => changed.length),
      "No changed file is recorded.",
    ],
    [counters?.errors, `Errors in the run: ${counters?.errors}.`],
  ]);
  return [whyUnverified(mission) ?? [], others].flat();
}

/** Some tools test the whole mission, and others put each task through a gate. */
function whyUnverified(mission: Mission): string | null {
  const passed = verificationPassed(mission);
  if (passed !== null) return passed ? null : "Its verification did not pass.";
  if (mission.review.length === 0) return "The mission has not been verified.";
  const gates = groupBy(
    currentReviews(mission).filter(({ kind }) => kind === "gate"),
    ({ task }) => task,
  );
  const tasks = tasksInOrder(mission).filter(({ status }) => status !== "cancelled");
  if (tasks.length === 0) return "No test of the whole mission is recorded.";
  const lacking = tasks.filter(({ key }) => !gates.get(key)?.every(({ verdict }) => verdict === "passed"));
  return lacking.length > 0
    ? `No test of the whole mission is recorded, and no gate is passed for: ${lacking.map(({ key }) => key).join(", ")}.`
    : null;
}

function layOut(values: Reflection, anyReflection: boolean): Block[] {
  const { significance, unmet, proposals, written, skip_streak: streak } = values;
  const differs = written?.declared && written.declared !== significance;
  return [
    text(
      `Significance: ${shown(significance)}.${written?.declared ? ` The tool declared ${written.declared}${differs ? ", which DIFFERS" : ""}.` : ""}`,
    ),
    ...section("Why a reflection is not yet due", list(unmet)),
    ...LESSON_KINDS.flatMap((kind) =>
      section(
        TITLES[kind],
        [
          ...groupBy(proposals[kind], ({ target, rationale }) =>
            rationale ? `${target}: ${rationale}` : target,
          ),
        ].flatMap(([line, lessons]) => [
          text(line),
          ...distinct(lessons.map(({ quote }) => quote)).map(
            (quote): Block => ({ block: "quote", text: quote }),
          ),
        ]),
      ),
    ),
    heading("Adversarial review"),
    text(
      anyReflection
        ? `Skipped in a row: ${streak.length}.${streak.blocking ? " This blocks until a review runs." : ""}`
        : "Unknown: no run of the series has a reflection.",
    ),
    heading("Across runs"),
    ...table(
      ["Kind", "Target", "Runs", "Seen in"],
      values.cross_run_proposals.map(({ kind, target, run_count, run_ids }) => [
        kind,
        target,
        run_count,
        run_ids.join(", "),
      ]),
      "Nothing has come up in three runs.",
    ),
    ...section(
      "Feedback",
      table(
        ["Finding", "Belongs to"],
        values.feedback.map((each) => [each.title, words(each.class)]),
      ),
    ),
  ];
}
