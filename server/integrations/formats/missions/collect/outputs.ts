import { sha256 } from "@/server/contract/ids";
import type { Draft, Found } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import { bare, label, readProse, sectionsNamed } from "@/server/integrations/formats/missions/markdown";
import { all, Flag, readTime, shape, When, Word } from "@/server/integrations/formats/missions/values";
import { statusOf, taskId, workerName } from "./tasks";

const SUMMARY_LENGTH_MAX = 600;

const Manifest = shape({
  metadata: shape({ task_id: Word, generated_at: When }),
  upstream: shape({ artifact: Word, hash: Word }),
  outputs: all(shape({ path: Word, hash: Word })),
  integrity: shape({ manifest_hash: Word, chain_valid: Flag }),
});

export function readOutput(draft: Draft, file: string): void {
  const page = draft.markdown(file);
  const said = (names: string): string | null => label(page?.body ?? "", names);
  const folder = file.split("/").at(-2) ?? "";
  const by = workerName(
    /^(worker|outputs)$/i.test(folder) ? said("worker|owner")?.split(/ [(—-]/)[0] : folder,
  );
  const at = readTime(said("completed(?: at)?"));
  const task = findTask(draft, stem(file), said("task id")?.split(/[ ,]/)[0]);
  const known = draft.get("task", task ?? "");
  // With no list of tasks, the outputs are the only record of them.
  if (task && !known && draft.all("task").every((each) => each.file?.endsWith(".md"))) {
    draft.task(task, {
      file,
      at,
      title: page?.title,
      status: statusOf(said("status")) ?? "unknown",
      finishedAt: at,
    });
  }
  if (task && draft.get("task", task)) draft.task(task, { owner: known?.owner ?? by, at: known?.at ?? at });
  const summary =
    page &&
    bare(readProse(sectionsNamed(page, /summary|요약/i).slice(0, 1)).split("\n\n")[0] ?? "").slice(
      0,
      SUMMARY_LENGTH_MAX,
    );
  inspect(draft, file, {
    kind: /(^|[-_])(l3|references?)([-_]|$)/i.test(stem(file)) ? "reference" : "output",
    task,
    by,
    at,
    summary,
  });
}

/** By the number in its name, then by its label, then by a phase in its name. */
function findTask(draft: Draft, name: string, labelled: string | undefined): string | undefined {
  const candidates = [/task-?(\d+)/i.exec(name)?.[1], labelled && taskId(labelled)].filter(
    (key) => key !== undefined,
  );
  const named = candidates.find((key) => draft.get("task", key));
  if (named) return named;
  const words = `-${name.toLowerCase().replaceAll("_", "-")}-`;
  const inPhase = draft
    .all("task")
    .filter(({ phase }) => phase && (phase === labelled || words.includes(`-${phase.toLowerCase()}-`)));
  return inPhase.length === 1 ? inPhase[0]?.key : candidates[0];
}

/** Records a file as it is now. Of a path that leads out of the folder, nothing is known. */
function inspect(draft: Draft, path: string, fields: Partial<Found<"artifact">>, hash = sha256): void {
  const found = draft.folder.find(path);
  if (draft.get("artifact", path) || found === "outside") return;
  const digest = found === "file" ? draft.attempt(path, () => hash(draft.folder.bytes(path))) : null;
  draft.add({
    type: "artifact",
    key: path,
    file: path,
    kind: "deliverable",
    present: found !== "absent",
    sha256: digest,
    ...fields,
  });
}

/** Declared paths may end in a remark, or be absolute on the machine that wrote them. */
function tidyPath(draft: Draft, declared: string): string {
  const path = draft.folder.fromRoot(
    declared
      .replace(/\s[([][^()[\]]*[)\]]$/, "")
      .replaceAll("`", "")
      .trim(),
  );
  return path.replace(/^(?:\/|[a-z]:).*\/(?=\.agent\/)/i, "");
}

export function readDeliverables(draft: Draft): void {
  for (const task of draft.all("task")) {
    const outputs = (task.outputs ?? []).map((path) => tidyPath(draft, path));
    draft.task(task.key, { outputs });
    // A deliverable may also be described in words.
    for (const path of outputs.filter((each) => /^[^\s*]*[./][^\s*]*$/.test(each)))
      inspect(draft, path, { task: task.key });
  }
}

export function readManifest(draft: Draft, file: string): void {
  const manifest = draft.yaml(file, Manifest);
  if (!manifest) return;
  const task = taskId(manifest.metadata.task_id ?? stem(file).replace(/-manifest$/i, ""));
  const checksum = (
    declared: string | null,
    hash: string | null,
    kind: "deliverable" | "context",
  ): { path: string; sha256: string | null }[] => {
    if (!declared) return [];
    const path = tidyPath(draft, declared);
    inspect(draft, path, { task, kind });
    return [{ path, sha256: hash === "null" ? null : (hash?.replace(/^sha256:/i, "") ?? null) }];
  };
  const { upstream, integrity } = manifest;
  const links = checksum(upstream.artifact, upstream.hash, "context");
  if (integrity.manifest_hash) {
    inspect(draft, file, { task }, selfHash);
    links.push({ path: file, sha256: integrity.manifest_hash });
  }
  draft.add({
    type: "manifest",
    key: file,
    file,
    at: manifest.metadata.generated_at,
    task,
    outputs: manifest.outputs.flatMap(({ path, hash }) => checksum(path, hash, "deliverable")),
    upstream: links,
    chainValid: integrity.chain_valid,
  });
}

/** A manifest's own hash is taken over its bytes without the line that holds it. */
function selfHash(bytes: string | Uint8Array): string {
  const lines = Buffer.from(bytes)
    .toString("latin1")
    .split(/(?<=\n)/);
  return sha256(Buffer.from(lines.filter((line) => !line.includes("manifest_hash:")).join(""), "latin1"));
}
