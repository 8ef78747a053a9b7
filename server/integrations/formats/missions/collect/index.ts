import { execFileSync } from "node:child_process";
import * as z from "zod";
import type { Draft, Series } from "@/server/integrations/formats/missions/draft";
import { type Folder, stem } from "@/server/integrations/formats/missions/folder";
import { readTime, shape, timeIn, Word } from "@/server/integrations/formats/missions/values";
import { unreadable } from "@/server/integrations/formats/reading";
import { readDeliverables, readManifest, readOutput } from "./outputs";
import { readReport } from "./report";
import { readProgress, readTaskLists } from "./tasks";

const PROMPTS = ".agent/prompts";
const COMMITS_MAX = 10;

export type CollectOptions = { phase?: string; fromGit?: boolean; fromSession?: boolean; all?: boolean };

export function collectMount(folder: Folder): string | null {
  if (
    folder.folders("prompts").some((path) => isWorkload(folder, path)) ||
    folder.has("prompts/_progress.yaml")
  )
    return ".agent";
  return isWorkload(folder, ".") ? `${PROMPTS}/${folder.name}` : null;
}

function isWorkload(folder: Folder, path: string): boolean {
  const marked = ["_progress.yaml", "_context.yaml", "collection_report.md"].some((name) =>
    folder.has(`${path}/${name}`),
  );
  return marked || folder.walk(`${path}/outputs`, /\.md$/i, 1).length > 0;
}

export function readCollect(series: Series, options: CollectOptions): void {
  const { folder } = series;
  const paths = folder.folders(PROMPTS).filter((path) => isWorkload(folder, path));
  const places = new Map(paths.map((path) => [series.mission(stem(path), path), path]));
  for (const [draft, path] of places) readProgress(draft, `${path}/_progress.yaml`);

  // The older layout has one workload, with its files at the top.
  const shared = `${PROMPTS}/_progress.yaml`;
  const named = series.yaml(shared, shape({ workload_id: Word, projectId: Word }));
  const pointer = series.yaml(
    `${PROMPTS}/_active_workload.yaml`,
    shape({ activeWorkload: Word }),
  )?.activeWorkload;
  const newest = [...places.keys()]
    .sort((a, b) => (timeIn(a.key) ?? "").localeCompare(timeIn(b.key) ?? ""))
    .at(-1);
  let active = series.missions.get(pointer ?? "") ?? newest;
  const lists = folder.folders(".claude/tasks");
  if (folder.has(".agent/outputs") || (!active && (named || lists.length > 0 || folder.has(".agent")))) {
    const key = named?.workload_id ?? named?.projectId ?? folder.projectName;
    const older = series.mission(series.missions.has(key) ? `${key} (older layout)` : key, ".agent/outputs");
    places.set(older, ".agent");
    readProgress(older, shared);
    active ??= older;
  } else {
    const owner = series.missions.get(named?.workload_id ?? "") ?? active;
    if (owner?.all("task").length === 0) readProgress(owner, shared);
  }
  readTaskLists(series, lists, active);

  for (const [draft, path] of places) {
    readWorkload(draft, path);
    const empty = draft.all("task").length + draft.all("artifact").length === 0;
    if (draft === active && (options.all || options.fromGit || empty))
      readCommits(draft, Boolean(options.fromGit));
    if (draft === active && (options.all || options.fromSession)) readSession(draft);
    if (options.phase && !draft.narrow(options.phase)) series.missions.delete(draft.key);
  }
  if (options.phase && places.size > 0 && series.missions.size === 0) {
    throw unreadable(
      folder.root,
      `no task belongs to the phase "${options.phase}". Check its id in _progress.yaml.`,
    );
  }
}

function readWorkload(draft: Draft, path: string): void {
  const { folder } = draft;
  const report = /^collection_report\.md$/i;
  for (const file of folder
    .walk(`${path}/outputs`, /\.md$/i, 1)
    .filter((each) => !report.test(`${stem(each)}.md`)))
    readOutput(draft, file);
  for (const file of folder.walk(`${path}/outputs`, /manifest\.ya?ml$/i, 1)) readManifest(draft, file);
  readDeliverables(draft);
  for (const file of [...folder.files(path, report), ...folder.files(`${path}/outputs`, report)]) {
    draft.markdown(file, (page) => readReport(draft, file, page));
  }
}

function readCommits(draft: Draft, asked: boolean): void {
  const { folder } = draft;
  // Without a repository of its own, git would look above the folder, or follow a linked work tree's file out of it.
  if (folder.find(".git") !== "folder") {
    if (asked)
      draft.unread.push({
        file: ".git",
        problem: "the folder holds no repository of its own, so it has no commits.",
      });
    return;
  }
  const args = [
    "--git-dir=.git",
    "log",
    `-${COMMITS_MAX}`,
    "--no-show-signature",
    "--format=%H%x1f%cI%x1f%s",
  ];
  const log = draft.attempt(".git", () =>
    execFileSync("git", args, { cwd: folder.root, encoding: "utf8", stdio: "pipe" }),
  );
  for (const line of log?.split("\n").filter(Boolean) ?? []) {
    const [key = "", time, summary] = line.split("\x1f");
    draft.add({ type: "artifact", kind: "commit", key, file: ".git", at: readTime(time), summary });
  }
}

/** Saved agent state has no fixed form and may hold prompts, so only its presence is recorded. */
function readSession(draft: Draft): void {
  const file = draft.folder.files(".agent/tmp/sessions", /\.json$/i).at(-1);
  if (file && draft.json(file, z.unknown()))
    draft.add({ type: "artifact", kind: "session", key: file, file });
}
