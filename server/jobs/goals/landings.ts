// The runner reads each agent's change as it lands on a registered branch, and queues its check.

import { join } from "node:path";
import { and, eq, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import type { Repository } from "@/db/schema/jobs";
import { repositories } from "@/db/schema/jobs";
import { entries } from "@/db/schema/ledger";
import { deriveId } from "@/server/contract/ids";
import { sameAgent } from "@/server/contract/spellings";
import { readJson } from "@/server/integrations/formats/json";
import type { LookUp } from "@/server/integrations/git/branch";
import { listStretches, readBranch } from "@/server/integrations/git/branch";
import { findGitFolder, git, resolveHash, runGit } from "@/server/integrations/git/git";
import type { Landed } from "@/server/integrations/git/log";
import { listChanges } from "@/server/integrations/git/log";
import { AGENTS_FILE, OwnAgents } from "@/server/integrations/git/markers";
import { enqueue } from "@/server/jobs/queue";
import { liveView } from "@/server/ledger/clock";
import { commit } from "@/server/ledger/commit";
import { findAttemptsByKey, findOwners } from "@/server/ledger/queries/attempts";
import type { View } from "@/server/ledger/state";
import { DAY, SECOND } from "@/server/lib/time";
import { isAgentAtWork } from "@/server/runner/at-work";
import { recordAsRunner } from "./sync";

// How far back a revert is understood.
const CHANGES_READ = 2_000;
// After a long absence, or a branch that was replaced, the rest is history for `ewb check --history`.
const LANDINGS_MAX = 100;
// For this long, a change that was checked elsewhere is still probed here. The queue remembers a job for longer.
const LATELY = 7 * DAY;

export async function queueLandings(db: Database, repository: Repository): Promise<void> {
  const { id, project, resource, path, commit: tip, landings } = repository;
  if (!tip) return;
  const view = await liveView(db);
  const seen = `${tip} ${await findLastAttempt(view, project)}`;
  if ((seen === landings.seen && !landings.history) || isAgentAtWork(join(await findGitFolder(path), "ewb")))
    return;

  const changes = await listChanges(path, tip, CHANGES_READ);
  const after = landings.after === undefined ? findLastBefore(changes, landings.since) : landings.after;
  const since = after && (await resolveHash(path, after)) ? [`^${after}`] : [];
  const fresh = new Set(
    (await git(path, "rev-list", "--first-parent", `--max-count=${LANDINGS_MAX}`, tip, ...since)).split("\n"),
  );
  const agents = await agentsAt(path, tip);
  const lookUp: LookUp = async (keys) =>
    new Map((await findOwners(view, project, keys)).map((owner) => [owner.commit, owner]));
  const context = {
    project,
    resource,
    agents,
    now: view.watermark,
    isWanted: ({ hash }: Landed) => fresh.has(hash),
  };
  const history = await readBranch(path, changes, lookUp, context);

  const stretches = listStretches(changes, history, agents);
  const earlier = stretches
    .filter(({ head }) => !fresh.has(head))
    .reverse()
    .slice(0, landings.history ?? 0);
  const lately = new Set(
    changes.filter(({ time }) => time > view.watermark - LATELY).map(({ hash }) => hash),
  );
  const due = [...stretches.filter(({ head }) => fresh.has(head)), ...earlier].filter(
    ({ owner, head }) => !owner.round || lately.has(head),
  );
  // A check that was made where the agent works has not had them.
  const hasHeldOut = repository.goals.some(({ heldOut }) => heldOut);
  await commit(db, async (open) => {
    const unchanged = and(eq(repositories.id, id), eq(repositories.landings, landings));
    const held = await open.tx
      .update(repositories)
      .set({ landings: { after, seen } })
      .where(unchanged)
      .returning();
    if (held.length === 0) return;
    await recordAsRunner(open, history.records);
    for (const [index, { owner, base, head }] of due.entries()) {
      const named = await findAttemptsByKey(open, project, [owner.attempt]);
      const attempt = named.find(({ report }) => sameAgent(report?.cohort.agent, owner.agent)) ?? named[0];
      if (!attempt) continue;
      const about = { project, subject: attempt.id };
      const history = !fresh.has(head);
      // What lands goes before all history, of which the newest comes first.
      const dueAt = history
        ? view.watermark - due.length + index
        : Math.floor(view.watermark / SECOND) + index;
      const task = { repository: id, base, commit: head, round: (owner.round ?? 0) + 1, history };
      if (!owner.round || (hasHeldOut && !history))
        await enqueue(
          open.tx,
          { ...about, id: deriveId("job", attempt.id, head), kind: "check", task },
          dueAt,
        );
      if (!base) continue;
      const probe = { ...about, id: deriveId("job", attempt.id, head, "probe"), kind: "probe" as const };
      await enqueue(open.tx, { ...probe, task: { repository: id, base, commit: head } }, dueAt);
    }
  });
}

/** An attempt may be reported after its commit has landed. */
async function findLastAttempt({ tx }: View, project: string): Promise<unknown> {
  const [last] = await tx.execute(
    sql`select seq from ${entries} where project = ${project} and type = 'attempt' order by position desc, seq desc limit 1`,
  );
  return last?.seq;
}

/** Git dates a commit in whole seconds, so one of the same second counts as later. */
function findLastBefore(changes: Landed[], since = Number.POSITIVE_INFINITY): string | null {
  return changes.findLast(({ time }) => time + SECOND <= since)?.hash ?? null;
}

/** A file that cannot be read is for `ewb import` to explain. Meanwhile the well-known markers still hold. */
async function agentsAt(path: string, commit: string): Promise<OwnAgents> {
  return runGit(path, ["cat-file", "blob", `${commit}:${AGENTS_FILE}`])
    .then((bytes) => readJson(OwnAgents, { path: AGENTS_FILE, bytes }))
    .catch(() => ({}));
}
