import type { PartType } from "@/server/contract/records/mission";
import { plural, words } from "@/server/contract/wording";
import type { Bodies } from "@/server/rules/entry";

type Line = { title: string; detail?: string | null; result?: string };
type MissionEntryType = PartType | "mission" | "proposal.decided";

export const DESCRIBE_MISSIONS: { [Type in MissionEntryType]: (body: Bodies[Type]) => Line } = {
  mission: ({ mission, title, status, reading }) => ({
    title: `Mission ${mission} ${reading ? "read" : "reported"}`,
    detail: reading?.unread[0] ? `${reading.unread[0].file}: ${reading.unread[0].problem}` : title,
    result: reading?.unread.length ? "partial" : status,
  }),
  task: ({ mission, key, title, status }) => ({
    title: `Task ${key} of ${mission}`,
    detail: title,
    result: status,
  }),
  handoff: ({ mission, key, task, by, summary, status }) => ({
    title: `Handoff of ${task ?? key} in ${mission}${by ? `, by ${by}` : ""}`,
    detail: summary,
    result: status,
  }),
  review: ({ mission, kind, task, by, summary, verdict }) => ({
    title: `${kind === "review" ? "Review" : `Check (${words(kind)})`} of ${task ? `${task} in ` : ""}${mission}${by ? `, by ${by}` : ""}`,
    detail: summary,
    result: kind === "self_check" ? "self_reported" : (verdict ?? undefined),
  }),
  artifact: ({ mission, key, present, sha256 }) => ({
    title: `Artifact ${key} of ${mission}`,
    detail: sha256 && `SHA-256 ${sha256}`,
    result: present ? undefined : "missing",
  }),
  manifest: ({ mission, key, outputs }) => ({
    title: `Manifest ${key} of ${mission}`,
    detail: plural(outputs.length, "output"),
  }),
  log: ({ mission, events }) => ({ title: `${plural(events.length, "event")} logged in ${mission}` }),
  phase: ({ mission, name, summary }) => ({ title: `Phase ${name} of ${mission}`, detail: summary }),
  concern: ({ mission, residual, summary }) => ({
    title: `${residual ? "Residual" : "Concern"} in ${mission}`,
    detail: summary,
  }),
  mission_decision: ({ mission, summary, outcome }) => ({
    title: `Decision in ${mission}: ${summary}`,
    detail: outcome && words(outcome),
  }),
  debt: ({ mission, key, title, status }) => ({
    title: `Debt ${key} of ${mission} is ${status}`,
    detail: title,
  }),
  gaps: ({ mission, delivered, partial, missing }) => ({
    title: `Gaps of ${mission} assessed`,
    detail: `${delivered.length} fully, ${partial.length} partly and ${missing.length} not delivered`,
  }),
  memory: ({ mission, items }) => ({
    title: `Memory of ${mission}`,
    detail: plural(items.length, "entry", "entries"),
  }),
  reflection: ({ mission, lessons }) => ({
    title: `Reflection on ${mission}`,
    detail: lessons && plural(lessons.length, "lesson"),
  }),
  proposal: ({ mission, kind, title }) => ({
    title: `${kind === "feedback" ? "Feedback" : "Learning"} proposed in ${mission}`,
    detail: title,
  }),
  claim: ({ mission, report, file }) => ({
    title: `The tool's own ${report} report on ${mission}`,
    detail: file,
  }),
  "proposal.decided": ({ title, state, reason }) => ({
    title: `Proposal ${state}: ${title}`,
    detail: reason,
    result: state,
  }),
};
