import { expect } from "vitest";
import { ApiError, type Client } from "@/client";
import type { EvidenceInput } from "@/server/contract/records/record";
import { attempt, freshId, stamped, verified } from "./records";
import type { Workbench } from "./workbench";

export const EVENTUALLY = { timeout: 60_000, interval: 20 };
/** For a question that costs the workbench something. */
export const PATIENTLY = { ...EVENTUALLY, interval: 200 };

// Two senders of single records, one of small batches, and one of batches that queue as bulk.
const SENDERS = [
  () => [attempt(freshId("a"))],
  () => [attempt(freshId("a"))],
  () => verified(4),
  () => verified(25),
];

type Request = { records: EvidenceInput[]; outcome: "in flight" | "acknowledged" | Error };

export function inShop(...records: object[]) {
  return stamped(records, "shop", Date.now() * 1000) as EvidenceInput[];
}

/** Senders that remember what they sent and what they were told. */
export function createLoad() {
  const requests: Request[] = [];
  const withOutcome = (wanted: Request["outcome"]) => requests.filter(({ outcome }) => outcome === wanted);

  async function sendUntilFailure(client: Client, make: () => object[], failures: unknown[]) {
    while (failures.length === 0) {
      const request: Request = { records: inShop(make()), outcome: "in flight" };
      requests.push(request);
      try {
        await client.sendEvidence(request.records);
        request.outcome = "acknowledged";
      } catch (error) {
        request.outcome = error as Error;
        failures.push(error);
      }
    }
  }

  return {
    /** Returns once a request is acknowledged. The senders go on until one meets a failure. */
    async start(client: Client) {
      const before = withOutcome("acknowledged").length;
      const met: unknown[] = [];
      const failures = Promise.all(SENDERS.map((make) => sendUntilFailure(client, make, met))).then(
        () => met,
      );
      await expect.poll(() => withOutcome("acknowledged").length, EVENTUALLY).toBeGreaterThan(before);
      return { failures };
    },

    inFlight: () => withOutcome("in flight"),

    /** Each request is there if it was acknowledged, and else whole or not at all. Sent again, it counts once. */
    async expectNothingLost(client: Client) {
      for (const { records, outcome } of requests) {
        const { duplicates } = await client.sendEvidence(records, { dryRun: outcome === "acknowledged" });
        expect(outcome === "acknowledged" ? [records.length] : [0, records.length]).toContain(duplicates);
      }
      const sent = requests.flatMap(({ records }) => records).filter(({ type }) => type === "attempt");
      const [cohort] = (await client.list("cohorts", { project: "shop" })).items;
      expect(cohort?.allTime.included).toBe(sent.length);
      await expectWhole(client);
    },
  };
}

/** Commits are durable, the chain verifies, and the state is what a fresh fold gives. */
export async function expectWhole(client: Client) {
  const checks = await client.doctor();
  expect(checks.filter(({ state }) => state === "failed")).toEqual([]);
  const passed = checks.filter(({ state }) => state === "ok").map(({ name }) => name);
  expect(passed).toEqual(expect.arrayContaining(["database", "chain", "state"]));
}

export function expectOutage(failures: unknown[]) {
  for (const failure of failures) {
    expect(failure).toBeInstanceOf(ApiError);
    expect(failure).toMatchObject({ status: 503, code: "database_unavailable" });
    expect((failure as Error).message).toContain("again is safe");
  }
}

export async function health({ url }: Pick<Workbench, "url">) {
  const response = await fetch(`${url}/api/health`);
  await response.text();
  return response.status;
}
