import { CHANGE_VERDICTS } from "@/server/contract/outcome";
import {
  answerQuestions,
  countOthers,
  partWords,
  periodWords,
  perPassWords,
  shareOf,
  trendWords,
  waitWords,
} from "@/server/contract/overview-wording";
import type { Block } from "@/server/contract/records/mission/document";
import type { OverviewReply, Part, SetUp } from "@/server/contract/replies/overview";
import { setUpName } from "@/server/contract/trial-wording";
import { capitalised, cohortName, line, plural, rateWords, words } from "@/server/contract/wording";
import { shortDate, wallClock } from "@/server/lib/zone";
import { list, section, table, text } from "@/server/reporting/blocks";

/** The overview laid out for pasting or for a chat. */
export function layOutOverview(overview: OverviewReply): { title: string; blocks: Block[] } {
  const { snapshot, period, total, weeks, setUps, rolledBack, waiting } = overview;
  const { zone } = period;
  const others = countOthers(overview);
  const present = CHANGE_VERDICTS.filter((verdict) => total.verdicts[verdict] > 0);
  const missing = snapshot.sources.filter(({ state }) => state !== "current").map(({ name }) => name);
  const andMore = (count: number, shown: number): Block[] =>
    count > shown ? [text(`And ${count - shown} more.`)] : [];
  return {
    title: `Agents in ${snapshot.projects.join(", ") || "no project"}, ${periodWords(period, zone)}`,
    blocks: [
      text(`As known on ${wallClock(snapshot.asOf, zone).slice(0, 16)}, ${zone}.`),
      ...(missing.length > 0 ? [text(`Not current, so figures may be missing: ${missing.join(", ")}.`)] : []),
      ...list(
        Object.values(answerQuestions(overview)).map(({ question, headline, detail, asides = [] }) =>
          [`${question} ${headline}.`, detail, ...asides].join(" "),
        ),
      ),
      ...section("What waits for a person", [
        ...list(waiting.items.map(({ title, since }) => `${title} (${waitWords(since, snapshot.asOf)})`)),
        ...andMore(waiting.count, waiting.items.length),
      ]),
      ...section("Set-ups", [
        ...table(
          [
            "Set-up",
            "Level",
            "Passed verification",
            "Trend",
            "Said done, was not",
            "Sent back",
            "Cost per pass",
          ],
          setUps.map(setUpRow),
        ),
        ...(others > 0 ? [text(`Other set-ups made ${plural(others, "more change")}.`)] : []),
      ]),
      ...section(
        "Changes by week",
        table(
          ["Week", "Changes", ...present.map((verdict) => capitalised(words(verdict)))],
          (total.changes > 0 ? weeks : []).map((week) => [
            periodWords(week, zone),
            week.changes,
            ...present.map((verdict) => week.verdicts[verdict]),
          ]),
        ),
      ),
      ...section("Rolled back", [
        ...list(
          rolledBack.items.map(({ title, cohort, at }) =>
            line(title, cohortName(cohort), shortDate(at, zone)),
          ),
          "Nothing was rolled back.",
        ),
        ...andMore(rolledBack.count, rolledBack.items.length),
      ]),
    ],
  };
}

/** The page of this very overview. */
export function overviewUrl(
  workbenchUrl: string,
  { snapshot, period }: OverviewReply,
  project?: string,
): string {
  const { since, until } = period;
  const query = { ...(project && { project }), since, until, at: snapshot.watermark, asOf: snapshot.asOf };
  return `${workbenchUrl}/overview?${String(new URLSearchParams(query)).replaceAll("%3A", ":")}`;
}

function setUpRow(setUp: SetUp): string[] {
  const { revoked, paused, ceiling, minDecided, falselyDone, sentBack } = setUp;
  const { count, rest } = rateWords(shareOf(setUp), minDecided);
  const [trend = "", cost = ""] = [trendWords(setUp), perPassWords(setUp)].map(({ headline, detail }) =>
    detail ? `${headline} (${detail})` : headline,
  );
  const measured = (part: Part): string => (part.of > 0 ? partWords(part) : "Not measured");
  return [
    setUpName(setUp),
    revoked ? "Revoked" : paused ? "Paused" : String(ceiling),
    count + rest,
    trend,
    measured(falselyDone),
    measured(sentBack),
    cost,
  ];
}
