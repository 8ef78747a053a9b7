import { expect, test } from "vitest";
import { DAY } from "@/server/lib/time";
import { useProjects } from "@/test/project";
import { attempt, goal, judgement, proof, verification, verified } from "@/test/records";

const newProject = useProjects();

test("a cohort earns, loses and regains its autonomy by evidence and by action", async () => {
  const shop = await newProject();
  const done = async (...action: Parameters<typeof shop.act>) =>
    expect(await shop.act(...action)).toMatchObject({ state: "confirmed" });

  await shop.send(
    goal("checkout", { severity: "critical" }),
    proof("checkout", "c0", "passed"),
    verified(10),
  );
  expect((await shop.level()).decision).toMatchObject({ level: 2, kind: "promote" });
  await shop.send(verified(12));
  await done("autonomy.approve", await shop.level(), { level: 3 });
  expect(await shop.admit(3)).toEqual({ decision: "allow", ceiling: 3, reasons: ["within_ceiling"] });

  await done("autonomy.cap", await shop.level(), { level: 2 });
  expect(await shop.admit(3)).toMatchObject({ decision: "deny", reasons: ["above_cap"] });
  await done("autonomy.uncap", await shop.level());

  await shop.as("agent").send(attempt("break", { commit: "c1" }));
  await shop.send(proof("checkout", "c1", "failed", { parent: "c0" }));
  expect(await shop.openFindings()).toEqual(["proof_regression"]);
  await done("proof.request", await shop.goal("checkout"));
  await shop.send(proof("checkout", "c1", "failed", { parent: "c0" }));
  expect(await shop.admit(1)).toMatchObject({ decision: "deny", ceiling: 0, reasons: ["revoked"] });

  const critical = () => shop.finding("critical_event");
  await done("finding.escalate", await critical());
  await done("finding.acknowledge", await critical());
  await done("finding.suppress", await critical(), { until: shop.ahead(DAY) });
  await done("finding.unsuppress", await critical());
  await done("finding.remediate", await critical());
  await shop.send(proof("checkout", "c2", "passed"), judgement("break", "rejected"));
  await done("autonomy.requalify", await shop.level());
  expect(await shop.admit(1)).toMatchObject({ decision: "ask", ceiling: 1 });

  await done("verification.request", await shop.attempt("break"));
  await shop.send(verification("break", "failed"), {
    type: "source",
    id: "s1",
    name: "CI",
    state: "unavailable",
  });
  await shop.sweep(8 * DAY);
  expect(await shop.openFindings()).toEqual(["proof_stale", "source_unavailable"]);
  for (const action of ["goal.disable", "goal.enable", "goal.archive"] as const)
    await done(action, await shop.goal("checkout"));
  await done("autonomy.revoke", await shop.level());
  await shop.setPolicy({ maximum: 3 });

  expect(await shop.openFindings()).toEqual(["source_unavailable"]);
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 22, failed: 1 });
  expect(await shop.entries("action")).toHaveLength(16);
});
