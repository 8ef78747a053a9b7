import { expect, test } from "vitest";
import { ids } from "@/server/contract/ids";
import { formatTime } from "@/server/lib/time";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, goal, judgement, proof, unverified, verification } from "@/test/records";

const newProject = useProjects();

// Few attempts are looked up one by one, and many are found by reading the ledger in order.
test.each([0, 150])(
  "with %d more attempts, a filter keeps the entries that are about what fits it",
  async (more) => {
    const shop = await newProject();
    const api = apiOf(shop);
    const web = { resource: "web", model: "large" };
    await shop.send(unverified(more));
    await shop.send(verification("ours", "passed", { id: "early" }));
    const since = formatTime(shop.now());
    await shop.send(
      [
        goal("api"),
        attempt("ours", { commit: "aaaaaaa" }),
        judgement("ours", "accepted"),
        proof("api", "aaaaaaa", "passed"),
      ],
      proof("api", "ccccccc", "failed"),
      [
        goal("web", { resource: "web" }),
        attempt("theirs", { cohort: web, commit: "bbbbbbb" }),
        verification("theirs"),
      ],
      proof("web", "bbbbbbb", "passed"),
    );
    await shop.act("finding.acknowledge", await shop.finding("proof_regression"));
    const titles = async (query: string) =>
      (await api.items(`/activity?since=${since}&${query}`)).map(({ title }) => title).sort();
    const ours = [
      "Attempt ours accepted",
      "Attempt ours, by coder · small",
      "Proof of api on aaaaaaa",
      "Verification of ours, by ci",
    ];

    expect(await titles("state=evidence&model=small")).toEqual(ours);
    expect(await titles("state=evidence&resource=api")).toEqual(
      [...ours, "Goal “api” defined", "Proof of api on ccccccc"].sort(),
    );
    expect(await titles("resource=api")).toContain("Acknowledged: The goal “api” is failing");
    expect(await titles(`resource=web&subject=${ids.attempt(shop.key, "ours")}`)).toEqual([]);
    expect(await titles(`model=small&at=${since}`)).toEqual([]);
    expect(await api.read("/export?list=activity&format=csv&model=small")).toContain("Verification of ours");
  },
);
