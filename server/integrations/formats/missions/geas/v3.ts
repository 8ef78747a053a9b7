import { parseInput } from "@/server/contract/parse";
import type { Draft, Found, Series } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  label,
  type Markdown,
  oneLine,
  readBullets,
  readProse,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import {
  all,
  Sentences,
  shape,
  verdictOf,
  vocabulary,
  Word,
} from "@/server/integrations/formats/missions/values";
import { DebtItem, debtFrom } from "./debt";
import { statusOf, toCriterionState } from "./tasks";

const Front = shape({
  name: Word,
  evidence_type: Word,
  verdict: Word,
  decision: Word,
  depends_on: Sentences,
  risk_level: Word,
});

const kindOf = vocabulary({ test: "verification", review: "", challenge: "challenger" });
const judgementOf = vocabulary({ accepted: "accepted_with_limits", rejected: "revise" });

export function readV3(series: Series): void {
  const state = series.yaml(".geas/run-state.yaml", shape({ current_mission_id: Word, current_stage: Word }));
  for (const path of series.folder.folders(".geas/missions")) {
    const draft = series.mission(stem(path), path);
    const spec = newest(draft, path, /^mission-spec-\d+\.md$/i);
    const closing = draft.markdown(`${path}/mission-evidence.md`);
    const current = state?.current_mission_id === draft.key;
    draft.head = {
      layout: "v3",
      title: spec?.front.name,
      goal: spec && paragraph(spec.page, /^goal$/i),
      status: closing ? "complete" : current ? "active" : "unknown",
      phase: current ? state.current_stage : null,
    };
    if (closing) {
      const values = readCriteria(closing).map(({ key, result }) => ({ name: key, value: result }));
      draft.add({
        type: "claim",
        key: "mission-evidence",
        file: `${path}/mission-evidence.md`,
        report: "briefing",
        values,
        payload: closing.text,
      });
    }
    readJudgements(draft, path, null);
    for (const task of series.folder.folders(`${path}/tasks`)) readTask(draft, task);
  }
  const file = ".geas/debts.yaml";
  const drafts = [...series.missions.values()];
  for (const item of series.yaml(file, shape({ items: all(DebtItem) }))?.items ?? []) {
    const cited = [item.accepted_in_ref, ...item.source_refs].flatMap((ref) => ref?.split("/") ?? []);
    const draft = drafts.find(({ key }) => cited.includes(key)) ?? drafts.at(-1);
    if (draft) debtFrom(draft, item, file, null);
  }
}

type Page = { file: string; page: Markdown; front: ReturnType<typeof Front.parse> };

function pages(draft: Draft, path: string, name: RegExp): Page[] {
  const files = draft.folder.files(path, name);
  return files.flatMap(
    (file) => draft.markdown(file, (page) => ({ file, page, front: parseInput(Front, page.front) })) ?? [],
  );
}

function newest(draft: Draft, path: string, name: RegExp): Page | undefined {
  return pages(draft, path, name).at(-1);
}

function paragraph(page: Markdown, title: RegExp): string {
  return oneLine(readProse(sectionsNamed(page, title)));
}

function readCriteria(page: Markdown): { key: string; result: string }[] {
  return sectionsNamed(page, /^(?:\w+-)?AC-\d+/i).flatMap((section) => {
    const result = label(readProse([section]), "result");
    return result ? [{ key: section.title, result }] : [];
  });
}

function readTask(draft: Draft, path: string): void {
  const task = stem(path);
  const file = `${path}/task-state.yaml`;
  const stated = draft.yaml(file, shape({ phase: Word }))?.phase;
  const contract = newest(draft, path, /^task-contract-\d+\.md$/i);
  draft.task(task, {
    file,
    stated,
    status: statusOf(stated) ?? "unknown",
    owner: "implementer",
    title: contract && paragraph(contract.page, /^description$/i),
    dependsOn: contract?.front.depends_on,
    risk: contract?.front.risk_level,
  });
  for (const { file, page, front } of pages(draft, path, /-evidence-\d+\.md$/i)) {
    const role = front.evidence_type ?? stem(file).split("-")[0];
    const common = {
      key: `${task}/evidence/${stem(file)}`,
      file,
      task,
      summary: paragraph(page, /^summary$/i),
      stated: front.verdict,
    };
    const kind = kindOf(role);
    const criteria = readCriteria(page).map(({ key, result }) => ({ key, state: toCriterionState(result) }));
    const round = Number(/\d+$/.exec(stem(file))?.[0]) || null;
    const part: Found = kind
      ? { ...common, type: "review", kind, round, criteria, verdict: verdictOf(front.verdict) }
      : {
          ...common,
          type: "handoff",
          by: "implementer",
          status: "done",
          changed: readBullets(sectionsNamed(page, /^changed outputs/i)),
        };
    draft.add(part);
  }
  readJudgements(draft, path, task);
}

function readJudgements(draft: Draft, path: string, task: string | null): void {
  for (const { file, front } of pages(draft, path, /^user-judgment-result-\d+\.md$/i)) {
    draft.add({
      type: "mission_decision",
      key: `${task ?? "mission"}/${stem(file)}`,
      file,
      task,
      by: "user",
      summary: `Judgement of ${task ?? "the mission"}`,
      outcome: front.decision,
      verdict: judgementOf(front.decision),
    });
  }
}
