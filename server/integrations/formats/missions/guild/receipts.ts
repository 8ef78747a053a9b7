import * as z from "zod";
import { parseInput, parseJson } from "@/server/contract/parse";
import type { HandoffStatus, TaskStatus } from "@/server/contract/records/mission/work";
import type { Draft } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  fenced,
  label,
  type Markdown,
  readBullets,
  readProse,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import { Sentences, shape, vocabulary, When, Word } from "@/server/integrations/formats/missions/values";
import { distinct } from "@/server/lib/collections";

const NO_ENVELOPE = "It has no guild.handoff.v2 envelope.";

const Front = shape({ task_id: Word, specialist: Word, owner: Word, status: Word, completed_at: When });
const Envelope = shape({
  task_id: Word,
  status: Word,
  summary: Word,
  escalate_reason: Word,
  artifacts: Sentences,
  issues: Sentences,
  followups: z.null().or(Sentences),
  assumptions: z.null().or(Sentences),
});

const statusOf = vocabulary<Exclude<HandoffStatus, "unknown">>({
  done: "complete completed",
  blocked: "",
  escalated: "escalate",
  failed: "",
});

const TASK_STATUS: Record<HandoffStatus, TaskStatus> = {
  done: "completed",
  blocked: "blocked",
  escalated: "escalated",
  failed: "failed",
  unknown: "unknown",
};

export function readReceipts(draft: Draft, path: string): void {
  const { folder } = draft;
  for (const file of folder.files(`${path}/handoffs`, /\.md$/i))
    draft.markdown(file, (page) => readReceipt(draft, file, page));
  for (const file of folder.folders(`${path}/handoffs`).flatMap((loop) => folder.files(loop, /\.md$/i))) {
    draft.add({ type: "artifact", kind: "discussion", key: file.slice(path.length + 1), file });
  }
}

function readReceipt(draft: Draft, file: string, page: Markdown): void {
  const front = parseInput(Front, page.front);
  const json = fenced(page, /guild\.handoff\.v2/i).at(-1);
  const envelope =
    json === undefined ? null : draft.attempt(file, () => parseInput(Envelope, parseJson(json)));
  const prose = readProse(page.sections);
  const bullets = (title: RegExp): string[] => readBullets(sectionsNamed(page, title));
  const task = envelope?.task_id ?? front.task_id ?? label(prose, "task-id");
  const known = draft.get("task", task ?? "");
  const by =
    front.specialist ?? front.owner ?? label(prose, "owner") ?? known?.owner ?? specialistIn(file, task);
  const stated = envelope?.status ?? front.status ?? /\w+/.exec(label(prose, "status") ?? "")?.[0];
  const status = statusOf(stated) ?? "unknown";
  const followups = envelope?.followups ?? bullets(/^follow-?ups/i);
  const assumptions = envelope?.assumptions ?? bullets(/^assumptions/i);
  const changed = bullets(/^changed[_ ]files/i).map((line) => /`([^`]+)`/.exec(line)?.[1] ?? line);
  const at = known?.at ?? front.completed_at;
  draft.add({
    type: "handoff",
    key: stem(file),
    file,
    at,
    task,
    by,
    status,
    stated,
    summary: distinct([envelope?.summary, envelope?.escalate_reason]).join(" ") || page.title,
    form: [
      page.front ? "front matter" : "",
      envelope ? "envelope" : "",
      envelope?.followups ? "envelope followups" : "",
    ],
    defects: envelope ? [] : [NO_ENVELOPE],
    changed: changed.length > 0 ? changed : envelope?.artifacts,
    issues: envelope?.issues,
    followups,
    assumptions,
    skills: skillsIn([...followups, ...assumptions].join("\n")),
  });
  if (!task) return;
  // Rework leaves the old receipt in place until it ends, so a lane that is running again outranks a "done".
  const laneStands = known?.stated && (status === "done" || status === "unknown");
  const settled = laneStands ? known.status : TASK_STATUS[status];
  draft.task(task, {
    owner: by,
    at,
    status: settled,
    file: known?.stated ? null : file,
    finishedAt: settled === "completed" ? at : null,
  });
}

/** Both halves of a receipt's name may have hyphens, so it can be split only where the task is known. */
function specialistIn(file: string, task: string | null): string | null {
  return task && stem(file).endsWith(`-${task}`) ? stem(file).slice(0, -task.length - 1) : null;
}

function skillsIn(text: string): string[] {
  const mentions = text.matchAll(
    /(?<![\w.-])(guild[:-][a-z][\w-]*\w)(?![\w-]|\.\w)|`([\w:-]+)` skill|skill `([\w:-]+)`/gi,
  );
  return distinct([...mentions].map(([, ...names]) => names.find(Boolean)));
}
