import { table } from "@/cli/output";
import { describeFieldChange, Policy } from "@/server/contract/policy";
import type { PolicyChange, PolicyItem, TrialReply } from "@/server/contract/replies/policies";
import {
  APPROVAL_KINDS,
  differenceWords,
  earnedWords,
  moveWords,
  setUpName,
  summarizeTrial,
} from "@/server/contract/trial-wording";
import { formatMinute, micros } from "@/server/lib/time";

// The JSON has the rest.
const DIFFERENCES_SHOWN = 5;
const FAILURES_SHOWN = 20;

const spell = (time: string): string => formatMinute(micros(time));

export function describePolicy({ project, revision, policy }: PolicyItem): string[] {
  const rows = Object.entries(Policy.shape).map(([name, schema]) => ({
    Setting: name,
    Value: JSON.stringify(policy[name as keyof Policy]),
    Meaning: schema.description ?? "",
  }));
  return [`The policy of ${project}, version ${revision}`, "", ...table(rows)];
}

export function describeChange({ fields, moves }: PolicyChange): string[] {
  return [
    ...fields.map(describeFieldChange),
    ...moves.map((move) => `${setUpName(move)}: ${moveWords(move)}`),
    ...(moves.length === 0 ? ["No level moves at once."] : []),
  ];
}

export function describeTrial(trial: TrialReply): string[] {
  const { project, ifSaved, cohorts, approvals, failures, limits } = trial;
  const levels = cohorts
    .filter(({ differences }) => differences.length > 0)
    .flatMap((each) => [
      `${setUpName(each)}. Tried: ${earnedWords(each.tried)}. Actual: ${earnedWords(each.actual)}.`,
      ...indent(
        first(
          each.differences.toReversed().map((time) => differenceWords(time, spell)),
          DIFFERENCES_SHOWN,
        ),
      ),
    ]);
  const counts = Object.entries(APPROVAL_KINDS).map(([kind, label]) => {
    const { actual, tried } = approvals[kind as keyof typeof APPROVAL_KINDS];
    return { Kind: label, Actual: actual, Tried: tried };
  });
  const failed = failures.items.map(
    (each) =>
      `${spell(each.at)}  ${each.title} (${setUpName(each)}), at level ${each.tried}, really ${each.actual}`,
  );
  return [
    `Tried on the history of ${project}. Nothing was written.`,
    "",
    ...summarizeTrial(trial),
    ...part("Levels that would have differed", levels),
    ...part("Approvals", table(counts)),
    ...part("Failures at level 3 or above", first(failed, FAILURES_SHOWN, failures.tried)),
    ...part(
      "If you save it",
      ifSaved.fields.length > 0 ? describeChange(ifSaved) : ["It is the policy in force."],
    ),
    ...part("What a replay cannot know", limits),
  ];
}

function part(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", title, ...indent(lines)] : [];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function first(lines: string[], most: number, total = lines.length): string[] {
  return total > most ? [...lines.slice(0, most), `And ${total - most} more.`] : lines;
}
