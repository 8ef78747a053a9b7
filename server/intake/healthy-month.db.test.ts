import { expect, test } from "vitest";
import { levels } from "@/db/schema/autonomy";
import { sha256 } from "@/server/contract/ids";
import { readHistory } from "@/server/integrations/git/history";
import { DAY, formatTime, MINUTE } from "@/server/lib/time";
import { attentionRows } from "@/server/reporting/attention/list";
import { useProjects } from "@/test/project";
import { asViewer } from "@/test/reading";
import { attempt, goal, judgement, proof } from "@/test/records";

const newProject = useProjects();
const REPOSITORIES = ["api", "web", "app", "docs"];
const CHANGES = 160;
const DAYS = 30;
const hash = (...parts) => sha256(parts.join()).slice(0, 40);

/** A commit every third day, each by an agent, and one in twenty a revert of the one before. */
function yearOfHistory(project, resource, now) {
  const commits = Array.from({ length: 120 }, (_, index) => ({
    hash: hash(resource, "old", index),
    author: index % 20 === 10 ? "Sample <sample@example.com>" : "Claude Opus 4 <noreply@anthropic.com>",
    message: index % 20 === 10 ? `This reverts commit ${hash(resource, "old", index - 1)}` : "Change",
    time: now - (120 - index) * 3 * DAY,
  }));
  return readHistory(commits, { project, resource, agents: {}, owners: new Map(), now }).records;
}

test("a healthy month ends with nobody revoked, and at most five rows in Attention", async () => {
  const team = await newProject();
  const results = ["a", "b", "c", "d", "e", "f"].map((key) => ({ key, severity: "high" }));
  for (const resource of REPOSITORIES) {
    await team.send(
      yearOfHistory(team.key, resource, team.now()),
      goal(resource, { resource, severity: "critical" }),
      proof(resource, hash(resource, -1), "passed"),
      { type: "scan", id: resource, tool: "lint", resource, results },
    );
  }

  const unsent = [];
  for (let change = 0; change < CHANGES; change++) {
    const resource = REPOSITORIES[change % REPOSITORIES.length];
    const step = Math.floor(change / REPOSITORIES.length);
    const commit = hash(resource, step);
    const occurredAt = formatTime(team.pass(Math.round((DAYS * DAY) / CHANGES)));
    const run = (result) =>
      proof(resource, commit, result, {
        parent: hash(resource, step - 1),
        occurredAt,
        commitTime: occurredAt,
        requestedAt: formatTime(team.pass(MINUTE)),
      });
    const model = change < CHANGES / 2 ? "older" : "newer";
    unsent.push(attempt(`a${change}`, { commit, occurredAt, cohort: { resource, model } }));
    // One run in fifty fails for no reason, and stands alone until it is run again.
    if (change % 50 === 45) await team.send(unsent.splice(0), run("failed"));
    unsent.push(run("passed"), judgement(`a${change}`, "accepted", { occurredAt }));
    if (change % 8 === 7) {
      await team.send(unsent.splice(0));
      await team.sweep();
    }
  }

  const decisions = (await team.entries("autonomy.decided")).map(({ body }) => body.kind);
  expect(decisions).not.toContain("revoke");
  const current = (await team.rows(levels)).filter(({ decision }) => decision.cohort.model === "newer");
  expect(current.map(({ decision }) => decision.level)).toEqual([2, 2, 2, 2]);
  const rows = (await asViewer(team, attentionRows)).map(({ item }) => item.title);
  expect(rows.length, rows.join("\n")).toBeLessThanOrEqual(5);
});
