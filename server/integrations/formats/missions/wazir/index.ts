import * as z from "zod";
import { parseInput } from "@/server/contract/parse";
import type { Draft, Series } from "@/server/integrations/formats/missions/draft";
import { type Folder, stem } from "@/server/integrations/formats/missions/folder";
import {
  label,
  type Markdown,
  readBullets,
  readProse,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import { Sentences, shape, vocabulary, When, Word } from "@/server/integrations/formats/missions/values";
import { sortBy } from "@/server/lib/collections";
import { readerFor } from "./artifacts";
import { PAGES } from "./pages";
import { outcomeClaims, readReview } from "./reviews";

const LEARNINGS = "memory/learnings/proposed";
const LOOSE = /(codex-review\.md|(phase-report|verification-proof|spec-challenge)(\.\w+)?\.json)$/i;
const PREREQUISITES = [
  "clarified/clarification.md",
  "clarified/spec-hardened.md",
  "clarified/design.md",
  "clarified/execution-plan.md",
  "artifacts/verification-proof.md",
];

const Config = shape({ request: Word, depth: Word, created_at: When, completed_at: When });
const Learning = shape({
  run_id: Word,
  confidence: Word,
  evidence: Sentences,
  scope_roles: Sentences,
  scope_stacks: Sentences,
  scope_concerns: Sentences,
});

const depthOf = vocabulary({ quick: "", standard: "", deep: "" });

export function wazirMount(folder: Folder): string | null {
  const isRun = (path: string): boolean =>
    ["run-config.yaml", "clarified"].some((name) => folder.has(`${path}/${name}`));
  if (folder.folders("runs").some(isRun)) return ".wazir";
  if (isRun(".")) return `.wazir/runs/${folder.name}`;
  return folder.has(LEARNINGS) || folder.files(".", LOOSE).length > 0 ? "" : null;
}

export function readWazir(series: Series): void {
  const { folder } = series;
  for (const path of folder.folders(".wazir/runs").filter((run) => stem(run) !== "latest"))
    readRun(series.mission(stem(path), path), path);
  for (const file of [LEARNINGS, `.wazir/${LEARNINGS}`].flatMap((path) => folder.files(path, /\.md$/i))) {
    series.markdown(file, (page) => readLearning(series, file, page));
  }
  readLooseJson(series, folder.files(LEARNINGS, /\.json$/i));
  if (series.missions.size > 0) return;
  // Artifacts that were written outside a run.
  readLooseJson(series, folder.files(".", /\.json$/i));
  for (const file of folder.files(".", /review.*\.md$/i)) {
    series.markdown(file, (page) => readReview(series.mission(folder.name, "."), file, page));
  }
}

function readRun(draft: Draft, path: string): void {
  const { folder } = draft;
  const config = draft.yaml(`${path}/run-config.yaml`, Config);
  const ended = config?.completed_at || folder.has(`${path}/execution-summary.md`);
  draft.head = {
    title: config?.request,
    depth: depthOf(config?.depth),
    status: ended ? "complete" : config ? "active" : "unknown",
    startedAt: config?.created_at,
    finishedAt: config?.completed_at,
  };
  for (const key of PREREQUISITES)
    draft.add({ type: "artifact", kind: "prerequisite", key, present: folder.has(`${path}/${key}`) });
  for (const file of folder.walk(path, /\.md$/i)) {
    const read = PAGES.find(([name]) => name.test(file.slice(path.length + 1)))?.[1];
    if (read) draft.markdown(file, (page) => read(draft, file, page));
  }
  for (const file of folder.walk(path, /\.json$/i)) {
    const json = draft.json(file, z.unknown());
    draft.attempt(file, () => readerFor(json)?.(draft, file, json));
  }
  const finals = draft.all("review").filter(({ mode, kind }) => mode === "final" && kind !== "disposition");
  const last = sortBy(finals, ({ round }) => [round ?? 0]).at(-1);
  const values = outcomeClaims(last?.payload ?? "");
  if (last && values.length > 0)
    draft.add({ type: "claim", key: last.key, file: last.file, report: "review", values });
}

function readLearning(series: Series, file: string, page: Markdown): void {
  const front = parseInput(Learning, page.front);
  const section = (title: RegExp): string => readProse(sectionsNamed(page, title));
  const scope = ["roles", "stacks", "concerns"].flatMap(
    (name) => label(section(/^scope$/i), name)?.split(/, */) ?? [],
  );
  series.mission(front.run_id ?? stem(file).replace(/-\d{3}$/, ""), file).add({
    type: "proposal",
    key: stem(file),
    file,
    title: page.title?.replace(/^proposed learning: */i, "") ?? stem(file),
    detail: section(/^learning$/i) || readProse(page.sections),
    evidence: [...front.evidence, ...readBullets(sectionsNamed(page, /^evidence$/i))],
    scope: [...scope, ...front.scope_roles, ...front.scope_stacks, ...front.scope_concerns],
    confidence: front.confidence ?? label(section(/^confidence$/i), "level"),
  });
}

function readLooseJson(series: Series, files: string[]): void {
  const found = files.flatMap((file) => {
    const json = series.json(file, z.unknown());
    const read = readerFor(json);
    return read ? [{ file, json, read, run: shape({ run_id: Word }).safeParse(json).data?.run_id }] : [];
  });
  const runs = new Set(found.flatMap(({ run }) => run ?? []));
  const fallback = (runs.size === 1 && [...runs][0]) || series.folder.name;
  for (const { file, json, read, run } of found) {
    const draft = series.mission(run ?? fallback, file);
    draft.attempt(file, () => read(draft, file, json));
  }
}
