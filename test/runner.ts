import { onTestFinished, vi } from "vitest";
import { registerRepository, removeRepository } from "@/server/jobs/goals/repositories";
import { runNext } from "@/server/jobs/goals/runner";
import { queueProofs } from "@/server/jobs/goals/schedule";
import { drain, readRepositories } from "@/server/jobs/worker";
import { SECOND } from "@/server/lib/time";
import { folderWith } from "./command";
import type { TestProject } from "./project";
import { createRepository, type Files } from "./repository";

export const TRAILER = "Co-Authored-By: Claude Opus 5.6 <noreply@anthropic.com>";

/** A goal that passes while the file `state` says ok. */
export function goalFile(fields: object = {}, key = "works"): Files {
  return { [`.evidence/goals/${key}.json`]: { key, command: ["grep", "-q", "ok", "state"], ...fields } };
}

/** A registered repository whose commits follow the project's clock, and a worker that is stepped by hand. */
export async function withRunner(project: TestProject, files: Files) {
  const { db, key, callers } = project;
  const repository = createRepository();
  vi.stubEnv("EWB_CACHE_DIR", folderWith());
  onTestFinished(() => void vi.unstubAllEnvs());
  const commit = (changed: Files = {}, at = project.pass(10 * SECOND), message = "Change") =>
    repository.commit(message, changed, at);
  const first = commit({ state: "ok", ...files });
  const place = { project: key, resource: "api", path: repository.path, branch: "main", fetch: false };
  project.pass(SECOND);
  const { id } = await registerRepository(db, callers.admin, place);
  onTestFinished(() => removeRepository(db, callers.admin, id).catch(() => undefined));

  const queue = async (after = 10 * SECOND) => {
    project.pass(after);
    await readRepositories(db);
    await queueProofs(db);
  };
  const work = async (after?: number) => {
    await queue(after);
    await drain(() => {
      project.pass(SECOND);
      return runNext(db);
    });
  };
  await queue();
  return {
    ...repository,
    id,
    place,
    first,
    commit,
    /** With Claude Code's trailer. */
    commitAsAgent: (title: string, changed: Files) => commit(changed, undefined, `${title}\n\n${TRAILER}`),
    queue,
    work,
    async request(fields: object = {}, goal = "works") {
      await project.act("proof.request", await project.goal(goal), fields);
      await work();
    },
    proofs: async () => (await project.entries("proof")).map(({ body }) => body),
  };
}
