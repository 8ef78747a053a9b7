import type { MissionRow, SeriesRow } from "@/db/schema/missions";
import { distinct, groupBy } from "@/server/lib/collections";
import { aboutKind } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import { decideAttempts } from "./new-attempts";
import { foldDecisions, foldSuggestions, type Suggested } from "./proposals";
import { deriveMissionRow } from "./row";
import { oldestFirst, seriesSuggestions, skipStreak } from "./series";
import { computeSignals } from "./signals";
import { deriveMissionState, type MissionState } from "./state";
import { missionSuggestions } from "./suggestions";

export async function missions(step: Step): Promise<void> {
  await foldDecisions(step);
  const standings = new Map<string, MissionState>();
  await step.derive("missions", aboutKind(step.entries, "mis"), (history) => {
    const standing = deriveMissionState(history);
    const row = deriveMissionRow(history, standing);
    standings.set(row.id, standing);
    return row;
  });
  const ofMissions = step.changedRows("missions").map(({ id, entry }): Suggested => {
    const mission = standings.get(id)?.mission;
    return [
      id,
      (mission ? missionSuggestions(mission) : []).map((suggestion) => ({
        suggestion,
        missionId: id,
        entry,
      })),
    ];
  });
  await foldSuggestions(step, [...ofMissions, ...(await foldSeries(step))]);
  await step.decide(() => decideAttempts(step, [...standings.values()]));
}

/** Gives what each series that changed now suggests. */
async function foldSeries(step: Step): Promise<Suggested[]> {
  // A mission that moves to another series changes both.
  const ids = distinct(
    step.changed("missions").flatMap(({ before, after }) => [before?.seriesId, after.seriesId]),
  );
  const found = groupBy(
    await step.store.find("missions", { seriesId: ids, retracted: false }),
    ({ seriesId }) => seriesId,
  );
  const members = new Map(ids.map((id) => [id, found.get(id) ?? []]));
  await step.update("missionSeries", members, (_, own, id) => deriveSeries(step.project, id, own));
  return [...members].map(([id, own]) => [id, suggestedBy(own)]);
}

function deriveSeries(project: string, id: string, members: MissionRow[]): SeriesRow {
  const tallies = members.map(({ tally }) => tally);
  const last = oldestFirst(tallies).at(-1);
  const newest = members.find(({ tally }) => tally === last);
  return {
    id,
    project,
    name: newest?.series ?? null,
    newest: newest ? { id: newest.id, key: newest.key, entry: newest.entry } : null,
    signals: computeSignals(tallies),
    skipStreak: skipStreak(tallies),
  };
}

function suggestedBy(members: MissionRow[]): Suggested[1] {
  const byKey = new Map(members.map((member) => [member.key, member]));
  return seriesSuggestions(members.map(({ tally }) => tally)).flatMap((suggestion) => {
    const last = byKey.get(suggestion.missions.at(-1) ?? "");
    return last ? { suggestion, missionId: last.id, entry: last.entry } : [];
  });
}
