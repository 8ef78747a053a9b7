import type { Part } from "@/server/contract/records/mission";
import type { Lesson, LessonKind, Significance } from "@/server/contract/records/mission/lessons";
import { distinct, groupBy } from "@/server/lib/collections";
import { keepTrueSentences, type Mission } from "./mission";
import { currentReviews } from "./reviews";

const CONTEXT_TOKENS_MAX = 6_000;
const BACKLOG_SURFACED = 3;
const EARLIER_REFLECTIONS = 2;

const GAP =
  /\b(gaps?|missing|miss(es|ed)|lacks?|lacked|fail(s|ed)?|cannot|wrong(ly)?|broken|(does|did)( not|n't))\b/i;
const SURPRISE = /\b(surpris\w+|unexpected\w*|silently|instead of|contrary to)\b/i;
const NO_CONTEXT =
  /\b(missing|lacked|no|without) context\b|\b(context|bundle)\b.{0,60}\b(missing|lacked|omitted|dropped)\b/i;
const NO_SPECIALIST = [
  /`([\w-]{1,64})` (?:role|specialist) does not exist/i,
  /`([\w-]{1,64})` is not an? [\w ]{0,30}specialist/i,
  /\b(?:no|missing|needs? an?) `?([\w-]{1,64})`? specialist\b/i,
  /\b([\w-]{1,64}) work\b.{0,60}\b(?:fell to a generalist|refused as out of scope)/i,
];

/** One spelling for a name that sources write with a colon, a dash or a slash in front. */
export function plainName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/^\//, "")
    .replace(/[:_\s]+/g, "-");
}

export function writtenReflection(mission: Mission): Part<"reflection"> | undefined {
  return mission.reflection.findLast(({ harvested }) => !harvested);
}

/** Null where the mission as a whole was never verified. */
export function verificationPassed(mission: Mission): boolean | null {
  const runs = currentReviews(mission).filter(({ kind, task }) => kind === "test" && task === null);
  return runs.length === 0 ? null : runs.every(({ verdict }) => verdict === "passed");
}

/** What the evidence teaches, and then whatever else the tool's own reflection lists. */
export function listLessons(mission: Mission): Lesson[] {
  const harvest = mission.reflection.findLast(({ harvested }) => harvested);
  const drawn = [
    ...(harvest?.lessons ?? fromHandoffs(mission)),
    ...fromBundles(mission),
    ...fromCounters(mission),
  ];
  const nameOf = ({ kind, target }: Lesson): string => `${kind} ${plainName(target)}`;
  const known = new Set(drawn.map(nameOf));
  return [
    ...drawn,
    ...(writtenReflection(mission)?.lessons ?? []).filter((lesson) => !known.has(nameOf(lesson))),
  ];
}

function lesson(kind: LessonKind, target: string, rationale: string, quote: string | null): Lesson {
  return { kind, target, rationale, quote };
}

function fromHandoffs(mission: Mission): Lesson[] {
  const notes = (list: "followups" | "assumptions"): Note[] =>
    mission.handoff.flatMap((handoff) =>
      handoff[list]
        .filter((quote) => !/^\W*(none|n\/a)\b/i.test(quote))
        .map((quote) => ({
          quote,
          origin: `${handoff.by ?? "unknown"}/${handoff.task ?? handoff.key}`,
          skills: skillsIn(quote, handoff.skills),
        })),
    );
  const followups = notes("followups");
  const assumptions = notes("assumptions");
  const planned = new Set(mission.task.flatMap(({ key }) => [key, key.split("-")[0]]));
  const backlog = followups.filter(
    ({ quote }) =>
      !/(?<!non-|non |not )\bblock(ing|er)\b/i.test(quote) &&
      !planned.has(/^([\w-]+):/.exec(quote)?.[1] ?? ""),
  );
  return [
    ...skillLessons(followups, assumptions),
    ...[...followups, ...assumptions].flatMap(({ quote }) => {
      const role = NO_SPECIALIST.map((pattern) => pattern.exec(quote)?.[1]).find(Boolean);
      return role ? [lesson("missing_specialist", role, "No specialist exists for this work.", quote)] : [];
    }),
    ...followups
      .filter(({ quote }) => NO_CONTEXT.test(quote))
      .map(({ origin, quote }) =>
        lesson("context_issues", origin, "A followup reports missing context.", quote),
      ),
    ...(verificationPassed(mission) ? backlog : []).map(({ origin, quote }) =>
      lesson("followup_backlog", origin, "Verification let it pass, and it is not yet a task.", quote),
    ),
  ];
}

type Note = { quote: string; origin: string; skills: string[] };

function skillsIn(quote: string, skills: string[]): string[] {
  const words = new Set(quote.match(/[\w:-]*\w/g)?.map(plainName));
  return distinct(skills.map(plainName)).filter((skill) => words.has(skill));
}

function skillLessons(followups: Note[], assumptions: Note[]): Lesson[] {
  const mentions = groupBy(
    followups.flatMap(({ skills }) => skills),
    (skill) => skill,
  );
  return [
    ...followups.flatMap(({ quote, skills }) =>
      skills.flatMap((skill) => {
        const count = mentions.get(skill)?.length ?? 0;
        // A skill's own name, such as gap-check, says nothing about it.
        const [why] = keepTrueSentences([
          [GAP.test(quote.replace(/\w+[:-][\w:-]+/g, "")), "A followup names a gap in it."],
          [count >= 2, `It comes up in ${count} followups.`],
        ]);
        return why ? [lesson("skill_improvement", skill, why, quote)] : [];
      }),
    ),
    ...assumptions
      .filter(({ quote }) => SURPRISE.test(quote))
      .flatMap(({ quote, skills }) =>
        skills.map((skill) =>
          lesson("skill_improvement", skill, "It behaved in a way that was not expected.", quote),
        ),
      ),
  ];
}

function fromBundles(mission: Mission): Lesson[] {
  return mission.artifact
    .filter(({ kind }) => kind === "context")
    .flatMap(({ key, by, tokens, summarised, dropped }) => {
      const faults = keepTrueSentences([
        [
          (tokens ?? 0) >= CONTEXT_TOKENS_MAX,
          `At ${tokens} tokens it reached the cap of ${CONTEXT_TOKENS_MAX}.`,
        ],
        [summarised, "It was summarised."],
        [dropped.length, `It dropped ${dropped.join(", ")}.`],
      ]);
      const target = `${by ?? "unknown"}/${key.split("/").at(-1)}`;
      return faults.length > 0 ? [lesson("context_issues", target, faults.join(" "), null)] : [];
    });
}

function fromCounters({ head }: Mission): Lesson[] {
  const counters = [
    [
      "followup_backlog",
      "backend-degradations",
      head?.counters?.degradations,
      "Dispatches on a degraded backend",
    ],
    ["skill_improvement", "tier-selection", head?.counters?.tierViolations, "Dispatches on the wrong tier"],
    ["skill_improvement", "tier-selection", head?.counters?.untiered, "Dispatches with no tier"],
  ] as const;
  return counters.flatMap(([kind, target, count, what]) =>
    count ? [lesson(kind, target, `${what}: ${count}.`, null)] : [],
  );
}

/** `earlier` holds, for each earlier reflection, the skills that it named. */
export function rateSignificance(lessons: Lesson[], earlier: string[][]): Significance {
  const of = (kind: LessonKind): Lesson[] => lessons.filter((each) => each.kind === kind);
  const backed = of("skill_improvement").some(
    ({ target }) =>
      earlier.filter((skills) => skills.includes(plainName(target))).length >= EARLIER_REFLECTIONS,
  );
  if (backed || of("missing_specialist").length > 0) return "high";
  const surfaced =
    of("skill_improvement").length + of("context_issues").length > 0 ||
    of("followup_backlog").length >= BACKLOG_SURFACED;
  return surfaced ? "medium" : "low";
}
