import { isDeepStrictEqual } from "node:util";
import {
  type MissionRow,
  missionSeries,
  missions,
  type Proposal,
  proposals,
  type SeriesRow,
} from "@/db/schema/missions";
import { idOf } from "@/server/contract/ids";
import type { Suggestion } from "@/server/contract/records/mission/state";
import { refoldRows } from "@/server/ledger/history";
import { type Member, membersOf } from "@/server/ledger/queries/missions";
import { among } from "@/server/ledger/sql";
import { afters, currentRows, foldRows, rowsAt, type Scope, saveChanges } from "@/server/ledger/state";
import { byId, distinct, groupBy } from "@/server/lib/collections";
import { about, type Entry, ofType } from "@/server/rules/entry";
import { rowOf } from "./row";
import { oldestFirst, seriesSuggestions, skipStreak } from "./series";
import { signalsOf } from "./signals";
import { type Standing, standingOf } from "./standing";
import { missionSuggestions } from "./suggestions";

export type MissionChanges = { missions: MissionRow[]; series: SeriesRow[]; standings: Standing[] };

/** What one mission or series now suggests, each with the mission to show it with. */
type Suggested = [ownerId: string, { suggestion: Suggestion; missionId: string; entry: string }[]];

export async function foldMissions(scope: Scope, fresh: Entry[]): Promise<MissionChanges> {
  await foldDecisions(scope, ofType(fresh, "proposal.decided"));
  const standings: Standing[] = [];
  const suggestions = new Map<string, Suggestion[]>();
  const changes = await refoldRows(scope, missions, about(fresh, "mis"), (history) => {
    const standing = standingOf(history);
    const row = rowOf(history, standing);
    standings.push(standing);
    suggestions.set(row.id, missionSuggestions(standing.mission));
    return row;
  });
  if (changes.length === 0) return { missions: [], series: [], standings: [] };

  // A mission that moves to another series changes both.
  const seriesIds = distinct(changes.flatMap(({ before, after }) => [before?.seriesId, after.seriesId]));
  const members = groupBy(await membersOf(scope, seriesIds), ({ seriesId }) => seriesId);
  const series = await foldRows(scope, missionSeries, seriesIds, (id) =>
    seriesOf(scope, id, members.get(id) ?? []),
  );
  await foldSuggestions(scope, [
    ...afters(changes).map(
      ({ id, entry }): Suggested => [
        id,
        (suggestions.get(id) ?? []).map((suggestion) => ({ suggestion, missionId: id, entry })),
      ],
    ),
    ...seriesIds.map((id): Suggested => [id, suggestedBy(members.get(id) ?? [])]),
  ]);
  return { missions: afters(changes), series: afters(series), standings };
}

function seriesOf({ project }: Scope, id: string, members: Member[]): SeriesRow {
  const tallies = members.map(({ tally }) => tally);
  const last = oldestFirst(tallies).at(-1);
  const newest = members.find(({ tally }) => tally === last);
  return {
    id,
    project,
    name: newest?.series ?? null,
    newest: newest ? { id: newest.id, key: newest.key, entry: newest.entry } : null,
    signals: signalsOf(tallies),
    skipStreak: skipStreak(tallies),
  };
}

function suggestedBy(members: Member[]): Suggested[1] {
  const byKey = new Map(members.map((member) => [member.key, member]));
  return seriesSuggestions(members.map(({ tally }) => tally)).flatMap((suggestion) => {
    const last = byKey.get(suggestion.missions.at(-1) ?? "");
    return last ? { suggestion, missionId: last.id, entry: last.entry } : [];
  });
}

/** A decided proposal stays exactly as the operator saw it. An undecided one follows the evidence. */
async function foldSuggestions(scope: Scope, suggested: Suggested[]): Promise<void> {
  const { project, watermark } = scope;
  const present = byId(
    await currentRows(
      scope,
      proposals,
      among(
        proposals.ownerId,
        suggested.map(([id]) => id),
      ),
    ),
  );
  const next = new Map<string, Proposal>(
    [...present].map(([id, row]) => [id, { ...row, state: "withdrawn" }]),
  );
  for (const [ownerId, own] of suggested) {
    for (const made of own) {
      const id = idOf("prp", ownerId, made.suggestion.key);
      const { revision = 0, proposedAt = watermark, entry = made.entry } = present.get(id) ?? {};
      next.set(id, {
        id,
        project,
        ownerId,
        ...made,
        entry,
        revision,
        state: "pending",
        proposedAt,
        decision: null,
      });
    }
  }
  const changes = [...next.values()].flatMap((after) => {
    const before = present.get(after.id);
    return before?.decision || isDeepStrictEqual(before, after)
      ? []
      : { before, after: { ...after, revision: after.revision + 1 } };
  });
  await saveChanges(scope, proposals, changes);
}

async function foldDecisions(scope: Scope, decisions: Entry<"proposal.decided">[]): Promise<void> {
  const present = byId(
    await rowsAt(
      scope,
      proposals,
      decisions.map(({ subject }) => subject),
    ),
  );
  const changes = decisions.flatMap(({ id, subject, sender, position, body }) => {
    const before = present.get(subject);
    const decision = { by: sender.name, at: position, reason: body.reason, entry: id };
    return before
      ? { before, after: { ...before, state: body.state, revision: before.revision + 1, decision } }
      : [];
  });
  await saveChanges(scope, proposals, changes);
}
