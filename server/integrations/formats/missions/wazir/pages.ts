import type { Draft } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  label,
  listItems,
  type Markdown,
  oneLine,
  readBullets,
  readProse,
  readTableRows,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import { verdictOf } from "@/server/integrations/formats/missions/values";
import { findingsIn } from "./findings";
import { outcomeClaims, readReview, taskKey } from "./reviews";

type ReadPage = (draft: Draft, file: string, page: Markdown) => void;

/** Which Markdown file of a run is what, by its path in the run. The first match counts. */
export const PAGES: [RegExp, ReadPage][] = [
  [/finding-adoption\.md$/i, readAdoption],
  [/^completion\/concerns\/|residual/i, readConcerns],
  [/^reviews\/|^completion\/final-review\//i, readReview],
  [/^completion\/integration\/|^artifacts\/verification-proof\.md$/i, readChecks],
  [/^clarified\/execution-plan\.md$/i, readPlan],
  [/^phases\//i, readChecklist],
  [/^(execution-summary|handover-batch-\d+)\.md$/i, readClosing],
];

function readAdoption(draft: Draft, file: string, page: Markdown): void {
  const findings = findingsIn(page.sections, true).filter(
    ({ adoption, status }) => adoption || status !== "open",
  );
  draft.add({
    type: "review",
    kind: "disposition",
    mode: "final",
    key: stem(file),
    file,
    findings,
    payload: page.text,
  });
}

function readConcerns(draft: Draft, file: string, page: Markdown): void {
  for (const section of page.sections) {
    const residual = /residual/i.test(section.path.length > 1 ? section.title : stem(file));
    const rows = readTableRows([section]);
    for (const { summary, severity, status } of findingsIn([section], true)) {
      const row = rows.find((cells) => Object.values(cells).includes(summary));
      const task = row?.task || /\btask[- ]\d+/i.exec(summary)?.[0];
      const requirement =
        /\w.*/.exec(row?.requirement ?? "")?.[0] ?? /\b(?:REQ|AC|FR)-\d+/.exec(summary)?.[0];
      const tied = /^(none|n\/a|no)$/i.test(requirement ?? "") ? null : requirement;
      draft.add({
        type: "concern",
        key: stem(file),
        file,
        summary,
        severity,
        residual,
        disposition: status,
        task: task && taskKey(task),
        requirement: tied,
      });
    }
  }
}

function readChecks(draft: Draft, file: string, page: Markdown): void {
  const lines = [
    ...readBullets(page.sections),
    ...readTableRows(page.sections).map((row) => Object.values(row).join(" | ")),
  ];
  const criteria = lines.flatMap((line) => {
    const [, key, result] = /^\W*([^:|]{1,100})[:|](?:.*\|)?\W*(pass|fail)(?:ed)?\b/i.exec(line) ?? [];
    return key ? [{ key: key.trim(), state: verdictOf(result) ?? "inconclusive" }] : [];
  });
  const stated = label(page.body, "(?:overall )?(?:status|result|verdict)|overall");
  const failed = criteria.some(({ state }) => state === "failed");
  draft.add({
    type: "review",
    kind: file.includes("/integration/") ? "integration" : "test",
    key: stem(file),
    file,
    by: stem(file),
    verdict: failed ? "failed" : (verdictOf(stated) ?? (criteria.length > 0 ? "passed" : null)),
    criteria,
    payload: page.text,
  });
}

function readPlan(draft: Draft, file: string, page: Markdown): void {
  for (const section of sectionsNamed(page, /^task[- ]\d+/i)) {
    const [, number = "", title] = /(\d+)\W*(.*)/.exec(section.title) ?? [];
    const dependsOn = label(readProse([section]), "depends[ -]on|dependencies")
      ?.match(/\d+/g)
      ?.map(taskKey);
    draft.task(taskKey(number), { file, title, dependsOn, owner: "executor" });
  }
}

function readChecklist(draft: Draft, file: string, page: Markdown): void {
  const steps = listItems(page.sections).filter(({ task }) => task);
  const unmet = steps
    .filter(({ checked }) => !checked)
    .map(({ text }) => oneLine(text.replace(/^\[ \]/, "")));
  const summary = `Steps done: ${steps.length - unmet.length} of ${steps.length}.`;
  draft.add({ type: "phase", key: stem(file), file, name: stem(file), summary, unmet });
}

function readClosing(draft: Draft, file: string, page: Markdown): void {
  const [, completed, total] =
    /(\d+) ?(?:\/|of) ?(\d+)/.exec(label(page.body, "(?:completed )?tasks(?: completed)?") ?? "") ?? [];
  const counts = completed
    ? [
        { name: "tasks.completed", value: Number(completed) },
        { name: "tasks.total", value: Number(total) },
      ]
    : [];
  // A handover tells of its own time, so only the summary is held against the present.
  const values = stem(file) === "execution-summary" ? [...outcomeClaims(page.body), ...counts] : [];
  draft.add({
    type: "claim",
    key: stem(file),
    file,
    at: draft.head.finishedAt,
    report: "review",
    values,
    payload: page.text,
  });
}
