import { ids } from "@/server/contract/ids";
import { inSlices } from "@/server/lib/pace";
import type { Draft } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";

/** The id of the runner, as a sender. */
const RUNNER_ID = "runner";

/**
 * The runner may read a commit off its branch before the agent's turn has been reported. Its own attempt then
 * gives way to the report, which is checked in its place. An agent's own token must not shake off a check so.
 */
export async function yieldToFirstHand(step: Step): Promise<Draft[]> {
  const { store, project } = step;
  const arrived = step
    .changed("attempts")
    .filter(
      ({ before, after: { report } }) => !before?.report && report && !report.mergedOnly && !report.byAgent,
    )
    .map(({ after }) => after.commits);
  const named = await inSlices(arrived, async (commits) =>
    (
      await store.get(
        "attempts",
        commits.map((commit) => ids.attempt(project, `git:${commit}`)),
      )
    ).values(),
  );
  const read = named.filter(({ report, retracted }) => report?.mergedOnly && !retracted);
  const histories = await store.loadHistories(
    read.map(({ id }) => id),
    ["attempt", "verification", "judgement"],
  );
  return [...histories]
    .filter(([, history]) =>
      history.every(({ sender }) => sender.kind === "system" && sender.id === RUNNER_ID),
    )
    .map(([subject, history]) => ({
      type: "evidence.retracted",
      subject,
      body: { entries: history.map(({ id }) => id), reason: "The same work has been reported first-hand" },
    }));
}
