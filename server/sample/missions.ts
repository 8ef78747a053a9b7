import { sha256 } from "@/server/contract/ids";
import type { PartType } from "@/server/contract/records/mission";
import { FINAL_DIMENSIONS } from "@/server/contract/records/mission/checks";
import { DAY, HOUR } from "@/server/lib/time";
import type { Beat, SampleRecord } from "./story";

type Fields<Type> = Omit<Extract<SampleRecord, { type: Type }>, "type" | "id" | "mission" | "key">;
type Part = <Type extends PartType>(type: Type, key: string, fields: Fields<Type>) => SampleRecord;

const BUILDER = { owner: "mission-builder", model: "cedar-1", capability: "feature" };
const LESSON = {
  skills: ["planner:split"],
  followups: ["planner:split does not give a data migration a task of its own."],
};

function makeParts(mission: string): Part {
  return (type, key, fields) =>
    ({
      type,
      id: sha256(JSON.stringify([mission, key, fields])).slice(0, 16),
      mission,
      key,
      ...fields,
    }) as SampleRecord;
}

function head(mission: string, title: string, status: string, goal?: string): SampleRecord {
  const place = { series: "shop planner", tool: "sample-planner", resource: "shop/gifts", depth: "quick" };
  return { type: "mission", id: `${mission}/${status}`, mission, title, status, goal, ...place };
}

function finished(
  part: Part,
  task: string,
  title: string,
  confidence: number,
  dependsOn: string[] = [],
): SampleRecord[] {
  return [
    part("task", task, { ...BUILDER, title, status: "completed", dependsOn }),
    part("review", `${task}/self`, { kind: "self_check", task, by: BUILDER.owner, confidence }),
    part("review", `${task}/gate`, { kind: "gate", task, verdict: "passed" }),
    part("review", `${task}/review`, {
      task,
      by: "reviewer",
      mode: "task-review",
      round: 1,
      verdict: "passed",
    }),
    part("review", `${task}/verdict`, { kind: "verdict", task, verdict: "passed" }),
  ];
}

function output(part: Part, task: string, path: string): SampleRecord[] {
  return [
    part("artifact", path, { task, sha256: sha256(path) }),
    part("manifest", `${task}/manifest`, { task, outputs: [{ path, sha256: sha256(path) }] }),
  ];
}

/** Two missions that went well, and a third whose own report says that it did. */
export function missionsStory(): Beat[] {
  return [
    ...earlier("wish-lists", "Wish lists", 16),
    ...earlier("gift-wrap", "Gift wrapping at checkout", 9),
    ...giftCards(),
  ];
}

function earlier(mission: string, title: string, days: number): Beat[] {
  const part = makeParts(mission);
  const records = [
    head(mission, title, "complete"),
    ...finished(part, "t1", `Build ${title.toLowerCase()}`, 4),
    ...output(part, "t1", `outputs/${mission}.md`),
    part("handoff", "t1", {
      ...LESSON,
      task: "t1",
      by: BUILDER.owner,
      status: "done",
      changed: [`src/${mission}.ts`],
    }),
    part("debt", "D-1", {
      title: "The migration has no dry run",
      severity: "low",
      kind: "ops",
      status: "resolved",
    }),
    part("gaps", "closing", { delivered: [title] }),
    part("reflection", "own", { adversarialReview: "skipped" }),
  ];
  return [{ ago: days * DAY, records }];
}

function giftCards(): Beat[] {
  const part = makeParts("gift-cards");
  const tasks = {
    t2: { ...BUILDER, title: "Pay with a gift card", dependsOn: ["t1"] },
    t4: { ...BUILDER, title: "Refund to a gift card", dependsOn: ["t2"] },
    t5: { ...BUILDER, title: "Show the balance in the account", dependsOn: ["t4"] },
  };
  const started = [
    head(
      "gift-cards",
      "Gift cards",
      "active",
      "Customers can buy a gift card, and pay or be refunded with one.",
    ),
    ...Object.entries(tasks).map(([key, task]) => part("task", key, { ...task, status: "pending" })),
    ...finished(part, "t1", "Store cards and their balances", 4),
    ...output(part, "t1", "outputs/t1-ledger.md"),
    part("mission_decision", "expiry", { summary: "Cards do not expire", by: "planner", outcome: "agreed" }),
    part("debt", "D-2", {
      title: "Card codes are checked in two places",
      severity: "medium",
      kind: "code_quality",
    }),
  ];
  const built = [
    ...finished(part, "t2", "Pay with a gift card", 2, ["t1"]),
    ...finished(part, "t3", "Send the card by e-mail", 2, ["t1"]),
    ...output(part, "t2", "outputs/t2-payment.md"),
    part("handoff", "t2", {
      ...LESSON,
      task: "t2",
      by: BUILDER.owner,
      status: "done",
      summary: "A card pays for all or part of an order. Two orders at once were not tried.",
      changed: ["src/gift-cards/pay.ts"],
      assumptions: ["A card holds one currency."],
    }),
    part("debt", "D-1", {
      title: "Nothing limits guesses at a card's code",
      severity: "high",
      kind: "security",
      task: "t2",
    }),
    part("task", "t4", {
      ...tasks.t4,
      status: "blocked",
      risks: ["The payment sandbox refuses partial refunds."],
    }),
  ];
  return [
    { ago: 3 * DAY, records: started },
    { ago: 26 * HOUR, records: built },
    { ago: 4 * HOUR, records: closing(part) },
  ];
}

function closing(part: Part): SampleRecord[] {
  const scores = (points: number[]): Fields<"review">["scores"] =>
    FINAL_DIMENSIONS.map((dimension, at) => ({ dimension, score: points[at] ?? 0 }));
  const race = {
    summary: "Two orders at once can spend one balance twice",
    severity: "critical",
    sources: ["second model"],
  };
  const docs = {
    summary: "The API reference leaves out the balance field",
    severity: "low",
    sources: ["internal"],
    adoption: "changed",
  };
  const claimed = { "tasks.total": 5, "tasks.completed": 5, gaps: 0, integrity: 1, confidence: "high" };
  return [
    part("artifact", "outputs/t2-payment.md", { task: "t2", sha256: sha256("edited after its manifest") }),
    part("review", "final/1", {
      mode: "final",
      round: 1,
      tier: "internal",
      by: "internal",
      verdict: "passed",
      scores: scores([9, 8, 9, 8, 9, 9, 7]),
      findings: [docs],
    }),
    part("review", "final/2", {
      mode: "final",
      round: 2,
      tier: "cross_model",
      by: "second model",
      verdict: "failed",
      scores: scores([7, 8, 9, 8, 9, 9, 10]),
      findings: [race],
    }),
    part("gaps", "building", {
      delivered: ["Buy a card", "Pay with a card", "Send it by e-mail"],
      partial: ["See the balance"],
      missing: ["Refund to a card"],
    }),
    part("reflection", "own", { significance: "low", adversarialReview: "skipped" }),
    part("claim", "collection", {
      report: "collection",
      values: Object.entries(claimed).map(([name, value]) => ({ name, value })),
    }),
    part("claim", "sign-off", { report: "review", values: [{ name: "final.sign_off", value: "SHIP" }] }),
    part("proposal", "stop-hook", {
      kind: "feedback",
      title: "The stop hook counts a blocked task as completed",
      detail: "hooks/stop.ts reported 5 of 5 while the task for src/gift-cards/refund.ts was blocked.",
      change: "Count tasks by their status.",
      paths: ["hooks/stop.ts", "src/gift-cards/refund.ts"],
    }),
  ];
}
