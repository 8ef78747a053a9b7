import { parseInput } from "@/server/contract/parse";
import type { MissionStatus, TaskStatus } from "@/server/contract/records/mission/work";
import type { Draft, Series } from "@/server/integrations/formats/missions/draft";
import { type Folder, stem } from "@/server/integrations/formats/missions/folder";
import {
  label,
  type Markdown,
  readProse,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import {
  Figure,
  Flag,
  named,
  Sentences,
  shape,
  vocabulary,
  When,
  Word,
} from "@/server/integrations/formats/missions/values";
import { unreadable } from "@/server/integrations/formats/reading";
import { readReceipts } from "./receipts";
import { readFeedback, readHarvest, readReflections } from "./reflections";
import { readReviews } from "./reviews";

const STORAGE_LAYOUT_MAX = 2;

const Run = shape({ started_at: When, phase: Word, status: Word });
const Provenance = shape({ started_at: When, closed_at: When, status: Word });
const RunState = shape({
  plan_slug: Word,
  lanes: named(
    shape({
      status: Word,
      depends_on: Sentences,
      updated_at: When,
      host: shape({ model: Word }).catch({ model: null }),
    }),
  ),
});
const Summary = shape({
  started_at: When,
  ended_at: When,
  errors: Figure,
  files_touched_count: Figure,
  backend_degradations: Figure,
  tier_violations: Figure,
  untiered_dispatches: Figure,
});
const Event = shape({
  ts: When,
  event_class: Word,
  event: Word,
  lane_id: Word,
  actor_id: Word,
  specialist: Word,
  status: Word,
  ok: Flag,
});
const Bundle = shape({
  specialist: Word,
  task_id: Word,
  assembled_at: When,
  layer_token_estimate: shape({ total: Figure }),
  token_estimate: Figure,
  summarized: Flag,
  summarised: Flag,
  dropped_pages: Sentences,
});

const runStatusOf = vocabulary<Extract<MissionStatus, "active" | "complete">>({
  active: "open",
  complete: "closed completed",
});
const laneStatusOf = vocabulary<Exclude<TaskStatus, "unknown" | "in_review">>({
  pending: "",
  in_progress: "running",
  blocked: "",
  escalated: "escalate",
  completed: "done",
  failed: "dead",
  cancelled: "skipped",
});

export function guildMount(folder: Folder): string | null {
  const isRun = (path: string): boolean =>
    ["run.yaml", "handoffs"].some((name) => folder.has(`${path}/${name}`));
  if (folder.has("reflections") || folder.folders("runs").some(isRun)) return ".guild";
  return isRun(".") ? `.guild/runs/${folder.name}` : null;
}

export function readGuild(series: Series): void {
  const { folder } = series;
  const marker = ".guild/storage-layout.json";
  const layout = series.json(marker, shape({ storage_layout_version: Figure }))?.storage_layout_version ?? 1;
  if (layout > STORAGE_LAYOUT_MAX) {
    throw unreadable(
      folder.root,
      `${marker} marks Guild storage layout ${layout}, which is not supported. Layouts 1 and 2 are.`,
    );
  }
  const plans = folder.files(".guild/plan", /\.md$/i).flatMap(
    (file) =>
      series.markdown(file, (page) => ({
        file,
        page,
        run: parseInput(shape({ run_id: Word }), page.front).run_id,
      })) ?? [],
  );
  for (const path of folder.folders(".guild/runs")) {
    const draft = series.mission(stem(path), path);
    const state = draft.json(`${path}/run-state.json`, RunState);
    readHead(draft, path, state?.plan_slug);
    const plan = plans.find(({ file, run }) => run === draft.key || stem(file) === state?.plan_slug);
    if (plan) readPlan(draft, plan.file, plan.page);
    for (const [task, { status, depends_on, updated_at, host }] of state?.lanes ?? []) {
      const lane = {
        stated: status,
        status: laneStatusOf(status) ?? "unknown",
        dependsOn: depends_on,
        model: host.model,
      } as const;
      draft.task(task, { ...lane, file: `${path}/run-state.json`, at: updated_at });
    }
    readReceipts(draft, path);
    readReviews(draft, path);
    readEvents(draft, path);
    readBundles(draft);
    readHarvest(draft, path);
  }
  readReflections(series);
  readFeedback(series);
}

function readHead(draft: Draft, path: string, slug: string | null | undefined): void {
  const run = draft.yaml(`${path}/run.yaml`, Run);
  const provenance = draft.json(`${path}/provenance.json`, Provenance);
  const summary = draft.markdown(`${path}/summary.md`, (page) => parseInput(Summary, page.front));
  draft.head = {
    title: slug,
    status: runStatusOf(run?.status ?? provenance?.status) ?? "unknown",
    stated: run?.status,
    phase: run?.phase,
    startedAt: run?.started_at ?? provenance?.started_at ?? summary?.started_at,
    finishedAt: provenance?.closed_at ?? summary?.ended_at,
    counters: summary && {
      errors: summary.errors,
      filesChanged: summary.files_touched_count,
      degradations: summary.backend_degradations,
      tierViolations: summary.tier_violations,
      untiered: summary.untiered_dispatches,
    },
  };
}

function readPlan(draft: Draft, file: string, page: Markdown): void {
  draft.head.title = stem(file);
  for (const section of sectionsNamed(page, /^lane\b/i)) {
    const text = readProse([section]);
    const task = label(text, "task-id");
    if (!task) continue;
    const dependsOn = dependenciesIn(label(text, "depends-on"));
    draft.task(task, {
      file,
      status: "pending",
      owner: label(text, "owner"),
      title: label(text, "scope")?.split(/[.;] /)[0],
      dependsOn,
    });
  }
}

function dependenciesIn(text: string | null): string[] {
  const names = text?.replace(/\([^()]*\)/g, "").match(/\w[\w.-]*/g) ?? [];
  return names.filter((name) => !/^none$/i.test(name));
}

function readEvents(draft: Draft, path: string): void {
  for (const file of [...draft.folder.files(`${path}/logs`, /events\.jsonl$/i), `${path}/events.ndjson`]) {
    const events = (draft.lines(file, Event) ?? []).map((event) => ({
      at: event.ts,
      name: event.event_class ?? event.event,
      task: event.lane_id,
      agent: event.actor_id ?? event.specialist,
      result: event.status ?? (event.ok === null ? null : event.ok ? "ok" : "error"),
    }));
    draft.log(file, events);
  }
}

function readBundles(draft: Draft): void {
  for (const file of draft.folder.files(`.guild/context/${draft.key}`, /\.md$/i)) {
    const bundle = draft.markdown(file, (page) => parseInput(Bundle, page.front));
    if (!bundle) continue;
    draft.add({
      type: "artifact",
      kind: "context",
      key: file,
      file,
      at: bundle.assembled_at,
      task: bundle.task_id,
      by: bundle.specialist,
      tokens: bundle.layer_token_estimate.total ?? bundle.token_estimate,
      summarised: Boolean(bundle.summarized ?? bundle.summarised),
      dropped: bundle.dropped_pages,
    });
  }
}
