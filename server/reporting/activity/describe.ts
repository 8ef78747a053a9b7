import { summarizeHunks } from "@/server/contract/holding";
import { receiverName } from "@/server/contract/jobs";
import { describePolicyChange } from "@/server/contract/policy";
import { explain, type ReasonCode } from "@/server/contract/reasons";
import type { Dimensions } from "@/server/contract/records/attempt";
import {
  attemptName,
  cohortName,
  DECIDED,
  line,
  plural,
  shortCommit,
  shortKey,
  words,
} from "@/server/contract/wording";
import { formatMinute, formatTime } from "@/server/lib/time";
import { DESCRIBE_MISSIONS } from "@/server/reporting/missions/describe";
import type { Bodies, Entry, EntryType } from "@/server/rules/entry";

/** An entry in a line. The result is a status word. */
export type Description = { title: string; detail?: string | null; result?: string; reasons?: ReasonCode[] };

const DECISIONS = {
  revoke: "was revoked",
  demote: "was demoted to level",
  hold: "is held at level",
  promote: "was promoted to level",
  maintain: "keeps level",
  requalification: "was requalified at level",
};

/** `title` is that of the attempt that the entry is about. */
const DESCRIBE: { [Type in EntryType]: (body: Bodies[Type], title: string | null) => Description } = {
  attempt: ({ id, title, cohort, result, critical, stopReason }) => ({
    title: `Attempt ${nameOf(id, title)}, by ${cohortName(cohort)}`,
    detail: line(isMadeUp(id) && title ? shortKey(id) : title, stopReason && words(stopReason)),
    result: critical ? "critical" : result,
  }),
  verification: ({ attempt, verifier, round, criteria, issues, check }, title) => {
    if (check)
      return {
        title: `Check of ${attemptName(check.head ?? "uncommitted work", title)}`,
        detail: check.summary,
        result: check.verdict,
      };
    const states = (criteria ?? []).map(({ state }) => state);
    const open = (issues ?? []).filter(({ status }) => (status ?? "open") === "open").length;
    const passed = states.filter((state) => state === "passed").length;
    const clean = passed > 0 && passed === states.length && open === 0;
    return {
      title: `Verification of ${nameOf(attempt, title)}, by ${verifier.id}`,
      detail: line(
        `Round ${round ?? 1}`,
        verifier.kind,
        `${passed} of ${plural(states.length, "criterion", "criteria")} passed`,
        open > 0 && plural(open, "open issue"),
      ),
      result: states.includes("failed") ? "failed" : clean ? "passed" : open > 0 ? "issues" : "inconclusive",
    };
  },
  judgement: ({ attempt, verdict, by }, title) => ({
    title: `Attempt ${nameOf(attempt, title)} ${words(verdict)}${by ? `, by ${by}` : ""}`,
    result: verdict,
  }),
  probe: ({ attempt, counts }, title) => ({
    title: `Probe of ${nameOf(attempt, title)}`,
    detail: summarizeHunks(counts),
  }),
  goal: ({ key, title, version, severity }) => ({
    title: `Goal “${title ?? key}” defined`,
    detail: line(`Version ${version}`, severity),
  }),
  proof: ({ goal, commit, result, counts, detail }) => ({
    title: `Proof of ${goal}${on(commit)}`,
    detail: detail ?? (counts && `${counts.passed} of ${plural(counts.tests, "case")} passed`),
    result,
  }),
  source: ({ name, state, notes }) => ({
    title: `Source ${name} ${state === "unavailable" ? "could not be read" : "read"}`,
    detail: notes?.[0],
    result: state,
  }),
  scan: ({ tool, resource, commit, complete, results }) => ({
    title: `Scan${resource ? ` of ${resource}` : ""} by ${tool}${on(commit)}`,
    detail: line(plural(results.length, "open result"), !complete && "incomplete"),
    result: results.length > 0 ? "issues" : complete ? "passed" : "inconclusive",
  }),
  "runner.assigned": ({ goal, assigned }) => ({
    title: `The runner ${assigned ? "runs" : "no longer runs"} ${goal}`,
  }),
  "schedule.fired": ({ goal, missed }) => ({
    title: `Scheduled run of ${goal} queued`,
    detail: line(missed > 0 && `${plural(missed, "earlier occurrence")} missed`),
    result: "requested",
  }),
  "notification.tried": ({ title, state, detail, ...receiver }) => ({
    title: `Notification to ${receiverName(receiver)}: ${title}`,
    detail,
    result: state,
  }),
  "notification.dropped": ({ title, ...receiver }) => ({
    title: `Notification to ${receiverName(receiver)} dropped: ${title}`,
    detail: "Its webhook was removed.",
  }),
  "source.removed": ({ name }) => ({ title: `Source ${name} removed` }),
  ...DESCRIBE_MISSIONS,
  "access.changed": ({ summary }) => ({ title: summary }),
  "evidence.retracted": ({ entries, reason }) => ({
    title: `${plural(entries.length, "record")} retracted`,
    detail: reason,
    result: "retracted",
  }),
  "payload.redacted": ({ reason }) => ({ title: "Payload redacted", detail: reason, result: "redacted" }),
  "payloads.expired": ({ count, days }) => ({
    title: `${plural(count, "payload")} expired`,
    detail: `Kept for ${plural(days, "day")}`,
    result: "expired",
  }),
  "export.made": ({ what, format, at, filters }) => ({
    title: `Export of ${what}, in the ${format} format`,
    detail: line(`As of ${formatTime(at)}`, ...Object.entries(filters).map((pair) => pair.join(": "))),
  }),
  "verification.requested": ({ attempt, reason }, title) => ({
    title: `New verification of ${nameOf(attempt, title)} asked for`,
    detail: reason,
    result: "requested",
  }),
  "check.decided": ({ review, reason }) => ({
    title: `The change to the tests was ${review}`,
    detail: reason,
    result: review,
  }),
  "goal.checked": ({ title, commit, state, reason }) => ({
    title: `“${title}” checked the attempt${on(commit)}`,
    detail: explain(reason).text,
    result: state ?? "retracted",
    reasons: [reason],
  }),
  "goal.status": ({ goal, status, reason }) => ({
    title: `Goal ${goal} ${status}`,
    detail: reason,
    result: status,
  }),
  "proof.requested": ({ goal, commit, reason }) => ({
    title: `Run of ${goal} asked for${on(commit)}`,
    detail: reason,
    result: "requested",
  }),
  "finding.opened": ({ observation: { title, severity, detail, reason } }) => ({
    title: `Finding opened: ${title}`,
    detail,
    result: severity,
    reasons: [reason],
  }),
  "finding.observed": ({ observation: { title, severity, detail, reason } }) => ({
    title: `Seen again: ${title}`,
    detail,
    result: severity,
    reasons: [reason],
  }),
  "finding.resolved": ({ title, resolution }) => ({
    title: `Resolved: ${title}`,
    detail: explain(resolution).text,
    result: "resolved",
    reasons: [resolution],
  }),
  "finding.acknowledged": ({ title, reason }) => ({
    title: `Acknowledged: ${title}`,
    detail: reason,
    result: "acknowledged",
  }),
  "finding.suppressed": ({ title, reason, until }) => ({
    title: `Suppressed: ${title}`,
    detail: line(reason, `until ${formatMinute(until)}`),
    result: "suppressed",
  }),
  "finding.unsuppressed": ({ title, reason }) => ({
    title: `Suppression ended: ${title}`,
    detail: reason,
    result: "active",
  }),
  "finding.remediated": ({ title, reason }) => ({
    title: `Remediation recorded: ${title}`,
    detail: reason,
    result: "resolved",
  }),
  "finding.escalated": ({ title, reason }) => ({
    title: `Escalated: ${title}`,
    detail: reason,
    result: "escalated",
  }),
  "autonomy.decided": ({ cohort, kind, level, proposed, reasons, reason }) => ({
    title: `${cohortName(cohort)} ${proposed ? `is proposed for level ${proposed}` : `${DECISIONS[kind]}${kind === "revoke" ? "" : ` ${level}`}`}`,
    detail: reason ?? (reasons[0] && explain(reasons[0]).text),
    result: proposed ? "approval" : DECIDED[kind],
    reasons,
  }),
  "autonomy.capped": ({ match, level, reason }) => ({
    title: `${level === 0 ? "Paused" : `Capped at level ${level}`}: ${capScope(match)}`,
    detail: reason,
    result: level === 0 ? "paused" : "capped",
  }),
  "autonomy.uncapped": ({ match, reason }) => ({ title: `Cap lifted: ${capScope(match)}`, detail: reason }),
  "rules.adopted": ({ version }) => ({ title: `Version ${version} of the rules applies from here on` }),
  "policy.updated": ({ changed, before = {}, policy, reason }) => ({
    title: `Policy changed: ${changed.map(words).join(", ")}`,
    detail: line(describePolicyChange(before, policy), reason),
  }),
  admission: ({ cohort, level, decision, reasons }) => ({
    title: `${cohortName(cohort)} asked for level ${level}`,
    detail: reasons[0] && explain(reasons[0]).text,
    result: decision,
    reasons,
  }),
  action: ({ action, state, reasons, reason, expectedRevision }) => ({
    title: `Action ${action}, on revision ${expectedRevision}`,
    detail: state === "confirmed" ? reason : reasons[0] && explain(reasons[0]).text,
    result: state,
    reasons,
  }),
};

export const ENTRY_TYPES = Object.keys(DESCRIBE) as EntryType[];

export function describe<Type extends EntryType>(
  entry: Entry<Type>,
  title: string | null = null,
): Description {
  const description = DESCRIBE[entry.type](entry.body as Bodies[Type], title);
  // An agent's own pass must not look like one that counts.
  return (entry.type === "verification" || entry.type === "review") && entry.sender.role === "agent"
    ? { ...description, result: "self_reported" }
    : description;
}

/** A hash or a UUID tells a reader nothing, while an id that a team chose may. */
function isMadeUp(key: string): boolean {
  return /[0-9a-f]{12}/.test(key);
}

function nameOf(key: string, title: string | null | undefined): string {
  return isMadeUp(key) ? attemptName(key, title) : key;
}

function capScope(match: Partial<Dimensions>): string {
  return line(...Object.values(match)) || "the whole project";
}

function on(commit: string | null | undefined): string {
  return commit ? ` on ${shortCommit(commit)}` : "";
}
