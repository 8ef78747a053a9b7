import type { EventKind } from "@/server/contract/records/mission/work";
import { distinct, sortBy } from "@/server/lib/collections";
import { heading, list, section, table, text } from "@/server/reporting/blocks";
import { countBy, listEvents, type Mission } from "@/server/rules/missions/mission";
import { isFinished } from "@/server/rules/missions/tasks";
import { type Basis, type Report, when, words } from "./layout";

export type Happening = { at: string | null; task: string | null; what: string };

const TITLES = {
  started: "Tasks started",
  finished: "Tasks finished",
  gates: "Gates",
  decisions: "Decisions",
  escalations: "Escalations",
};
type Topic = keyof typeof TITLES;

export type Summary = Record<Topic, Happening[]> & {
  since: string | null;
  until: string | null;
  /** Null without a log. */
  events: Record<string, number> | null;
  agents: { agent: string; count: number }[];
};

export function summary({ mission, since, until }: Basis): Report<Summary> {
  // What has no time belongs to the whole mission, and to no range of it.
  const within = ({ at }: { at: string | null }): boolean =>
    at === null ? !since && !until : (!since || at >= since) && (!until || at <= until);
  const all = happenings(mission);
  const topics = Object.keys(TITLES) as Topic[];
  const found = Object.fromEntries(topics.map((topic) => [topic, all[topic].filter(within)])) as typeof all;
  const events = listEvents(mission).filter(within);
  const authored = [...mission.handoff, ...mission.review].map(({ occurredAt, by }) => ({
    at: occurredAt,
    agent: by,
  }));
  const logged = listEvents(mission).some(({ agent }) => agent);
  const names = (logged ? events : authored.filter(within)).flatMap(({ agent }) => agent ?? []);
  const agents = sortBy(Object.entries(countBy(names, String)), ([agent, count]) => [-count, agent]);
  return {
    values: {
      since,
      until,
      ...found,
      events: mission.log.length > 0 ? countBy(events, ({ name, kind }) => name ?? kind) : null,
      agents: agents.map(([agent, count]) => ({ agent, count })),
    },
    blocks: [
      text(`From ${since ? when(since) : "the start"} to ${until ? when(until) : "the latest evidence"}.`),
      ...topics.flatMap((topic) => [
        heading(`${TITLES[topic]}${found[topic].length > 0 ? ` (${found[topic].length})` : ""}`),
        ...list(
          found[topic].map(({ at, what }) => (at ? `${when(at)}: ${what}` : what)),
          "None is recorded.",
        ),
      ]),
      ...section(
        "Busiest agents",
        table(
          ["Agent", logged ? "Events" : "Handoffs and reviews"],
          agents,
          "Unknown: no evidence names an agent.",
        ),
      ),
    ],
  };
}

function fromLog(mission: Mission, kind: EventKind): Happening[] {
  return listEvents(mission)
    .filter((event) => event.kind === kind)
    .map(({ at, task, name, result }) => ({
      at,
      task,
      what: distinct([task ?? words(name ?? kind), result]).join(": "),
    }));
}

function inOrder(items: Happening[]): Happening[] {
  return sortBy(items, ({ at }) => [at ?? ""]);
}

/** Logs leave steps out, so the other evidence speaks for each task that the log is silent on. */
function happenings(mission: Mission): Record<Topic, Happening[]> {
  const filled = (kind: EventKind, recorded: Happening[]): Happening[] => {
    const logged = fromLog(mission, kind);
    const covered = new Set(logged.map(({ task }) => task));
    return inOrder([...logged, ...recorded.filter(({ task }) => !covered.has(task))]);
  };
  const begun = mission.task.filter(
    ({ status, startedAt }) => startedAt || !["pending", "unknown", "cancelled"].includes(status),
  );
  const escalations = [
    ...mission.task
      .filter(({ status }) => status === "escalated")
      .map(({ key, occurredAt }) => ({ task: key, occurredAt })),
    ...mission.handoff.filter(({ status }) => status === "escalated"),
    ...mission.review.filter(({ verdict }) => verdict === "escalated"),
  ];
  return {
    started: filled(
      "task_started",
      begun.map(({ key, startedAt }) => ({ at: startedAt, task: key, what: key })),
    ),
    finished: filled(
      "task_finished",
      mission.task.filter(isFinished).map(({ key, status, finishedAt, occurredAt }) => ({
        at: finishedAt ?? occurredAt,
        task: key,
        what: `${key}: ${status}`,
      })),
    ),
    gates: filled(
      "gate",
      mission.review
        .filter(({ kind, task }) => kind === "gate" || (kind === "test" && task === null))
        .map(({ occurredAt, task, verdict }) => ({
          at: occurredAt,
          task,
          what: `${task ?? "the mission"}: ${verdict ?? "unknown"}`,
        })),
    ),
    decisions: listDecisions(mission),
    escalations: filled(
      "escalation",
      [...new Map(escalations.map(({ task, occurredAt }) => [task, occurredAt]))].map(([task, at]) => ({
        at,
        task,
        what: task ?? "the mission",
      })),
    ),
  };
}

export function listDecisions(mission: Mission): Happening[] {
  const recorded = mission.mission_decision.map(({ occurredAt, task, summary, by, outcome }) => ({
    at: occurredAt,
    task,
    what: `${summary}${outcome ? `: ${words(outcome)}` : ""}${by ? ` (${by})` : ""}`,
  }));
  return inOrder([...recorded, ...fromLog(mission, "decision")]);
}
