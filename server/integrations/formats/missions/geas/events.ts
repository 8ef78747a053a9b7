import * as z from "zod";
import type { EventKind } from "@/server/contract/records/mission/work";
import type { Draft, Series } from "@/server/integrations/formats/missions/draft";
import {
  Sentences,
  shape,
  verdictOf,
  vocabulary,
  When,
  Word,
} from "@/server/integrations/formats/missions/values";
import { distinct, groupBy } from "@/server/lib/collections";
import { agentName } from "./tasks";

// `data` is free-form, so a field of another kind there is some other field of the same name.
const Loose = Word.catch(null);
const FIELDS = {
  mission_id: Loose,
  task_id: Loose,
  agent: Loose,
  step: Loose,
  status: Loose,
  verdict: Loose,
  result: Loose,
  phase: Loose,
  commit: Loose,
  blocking_dimensions: Sentences,
};

const Event = shape({
  timestamp: When,
  event_type: Word,
  event: Loose,
  data: shape(FIELDS),
  ...FIELDS,
}).transform(({ timestamp, event_type, event, data, ...top }, context) => {
  const name = (event_type ?? event)?.toLowerCase();
  if (!name) context.addIssue("has no event_type");
  const field = (key: Exclude<keyof typeof FIELDS, "blocking_dimensions">): string | null =>
    top[key] ?? data[key];
  return name
    ? {
        at: timestamp,
        name,
        mission: field("mission_id"),
        task: field("task_id"),
        agent: agentName(field("agent")),
        step: field("step") ?? name,
        result: field("verdict") ?? field("result") ?? field("status") ?? field("phase"),
        commit: field("commit"),
        blocking: [...top.blocking_dimensions, ...data.blocking_dimensions],
      }
    : z.NEVER;
});
type Event = z.output<typeof Event>;

const kindOf = vocabulary<EventKind>({
  task_started: "",
  task_finished: "task_resolved task_completed",
  approved: "implementation_contract_approved",
  revalidated: "revalidation revalidation_triggered",
  gate: "gate_result",
  decision: "vote_round",
  escalation: "escalated task_escalated",
  other: "",
});

const checkOf = vocabulary({
  review: "specialist_review specialist_review_complete",
  verdict: "final_verdict",
  gate: "gate_result",
});

export function readEvents(series: Series, fallback: Draft | undefined): void {
  for (const file of [".geas/state/events.jsonl", ".geas/ledger/events.jsonl"]) {
    const events = series.lines(file, Event);
    if (!events) continue;
    for (const draft of series.missions.values())
      draft.head.tracks = distinct([...(draft.head.tracks ?? []), "revalidations"]);
    const owners = listOwners(events, fallback?.key);
    for (const [key, group] of groupBy(events.entries(), ([index]) => owners[index])) {
      const draft = series.missions.get(key ?? "");
      if (!draft) continue;
      const own = group.map(([, event]) => event);
      draft.log(
        file,
        own.map((event) => ({
          at: event.at,
          kind: eventKind(event),
          name: event.name,
          task: event.task,
          agent: event.agent,
          result: event.result,
        })),
      );
      if (file.includes("/ledger/")) readLedgerChecks(draft, file, own);
      for (const event of own) apply(draft, event);
    }
  }
}

/** Task events rarely name their mission. They follow its approved task list, but for the compiling of that list. */
function listOwners(events: Event[], fallback: string | undefined): (string | undefined)[] {
  let next = fallback;
  const upcoming = events
    .toReversed()
    .map(({ name, mission }) => {
      if (name === "task_list_approved") next = mission ?? next;
      return next;
    })
    .reverse();
  let approved: string | undefined;
  let named: string | undefined;
  return events.map(({ name, mission, task }, index) => {
    if (name === "task_list_approved") approved = mission ?? approved;
    named = mission ?? named;
    if (mission) return mission;
    return (name === "task_compiled" ? undefined : task ? (approved ?? named) : named) ?? upcoming[index];
  });
}

function eventKind({ name, result }: Event): EventKind {
  if (name === "implementation_contract") return result?.toLowerCase() === "approved" ? "approved" : "other";
  return kindOf(name) ?? "other";
}

function apply(draft: Draft, event: Event): void {
  const { at, name, task, result, commit } = event;
  const known = draft.get("task", task ?? "");
  if (known && name === "task_started") draft.task(known.key, { startedAt: known.startedAt ?? at });
  if (known && /^[0-9a-f]{7,64}$/i.test(commit ?? "")) draft.task(known.key, { commit });
  if (name === "phase_complete" && result === "complete") {
    draft.head = { ...draft.head, status: "complete", phase: null, finishedAt: draft.head.finishedAt ?? at };
  }
}

/** A ledger has every round of each check. A task's record has only the last, which is then not counted twice. */
function readLedgerChecks(draft: Draft, file: string, events: Event[]): void {
  const checks = events.flatMap((event) => {
    const kind = checkOf(event.step);
    return kind && event.task && (kind === "review" || event.result)
      ? [{ ...event, kind, task: event.task }]
      : [];
  });
  for (const [task, own] of groupBy(events, (event) => event.task)) {
    if (!task || draft.get("task", task)?.at) continue;
    const finished = own.some((event) => eventKind(event) === "task_finished");
    draft.task(task, { file, at: own.at(-1)?.at, status: finished ? "completed" : undefined });
  }
  for (const [name, rounds] of groupBy(checks, ({ task, kind }) => `${task}/${kind}`)) {
    const recorded = draft.get("review", name);
    const repeated = recorded && recorded.verdict === verdictOf(rounds.at(-1)?.result);
    if (recorded) recorded.round = rounds.length + (repeated ? 0 : 1);
    for (const [index, { at, kind, task, agent, result, blocking }] of rounds
      .slice(0, repeated ? -1 : undefined)
      .entries()) {
      const round = index + 1;
      const by = kind === "review" ? agent : null;
      draft.add({
        type: "review",
        key: `${name}#${round}`,
        file,
        at,
        kind,
        task,
        by,
        round,
        verdict: verdictOf(result),
        stated: result,
        blocking,
      });
    }
  }
}
