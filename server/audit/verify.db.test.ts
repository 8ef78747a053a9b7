import { createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { formatTime } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { forge } from "@/test/audit";
import { eventfulHistory } from "@/test/ledger";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, verified } from "@/test/records";
import { Discrepancy } from "./discrepancy";
import { parsePublicKey, signingKey } from "./key";
import { type Expected, verifyAudit } from "./verify";

const SEEDS = Array.from({ length: Number(process.env.SIMULATION_SEEDS ?? 1) }, (_, index) => index + 1);

const newProject = useProjects();
const exportOf = (shop: TestProject, query = ""): Promise<string> =>
  apiOf(shop, "viewer").read(`/export?format=audit${query}`);
const verify = (text: string, expected?: Expected) => verifyAudit(text.split(/\r\n?|\n/), expected);

test.each(SEEDS)(
  "every count and decision of a random history is made again from its export, from seed %d",
  async (seed) => {
    const shop = await newProject();
    await eventfulHistory(shop, seed);
    const [ledger, decisions] = [await shop.entries(), await shop.entries("autonomy.decided")];
    const older = await verify(await exportOf(shop, `&at=${formatTime(decisions[5]!.position)}`));
    expect(await verify(await exportOf(shop), { older })).toMatchObject({
      entries: ledger.length + 1,
      decisions: decisions.length,
      cohorts: (await apiOf(shop).items("/cohorts")).length,
    });
    expect(decisions.map(({ body }) => body.kind)).toEqual(
      expect.arrayContaining(["promote", "revoke", "hold"]),
    );
  },
);

describe("an export of a cohort that is promoted, then revoked", () => {
  let shop: TestProject;
  let older: string;
  let text: string;
  let key: KeyObject;

  beforeAll(async () => {
    shop = await newProject();
    await shop.send(verified(10));
    older = await exportOf(shop);
    await shop.send(attempt("bad", { critical: true, title: "Größe" }));
    text = await exportOf(shop);
    key = await signingKey(shop.db);
  });

  const forged = (edit: (lines: Json[]) => unknown, by = key) => forge(text, edit, by);
  const first = (lines: Json[], type: string) => lines.find((line) => (line.type ?? line.kind) === type);

  test("verifies against the published key, also with a BOM, CRLF and empty lines", async () => {
    const expected = { key: parsePublicKey((await apiOf(shop).read("/export/key")).pem)! };
    const clean = await verify(text, expected);
    expect(clean).toMatchObject({ project: shop.key, cohorts: 1, decisions: 2 });
    expect(await verify(`\uFEFF${text.replaceAll("\n", "\r\n\r\n")}`, expected)).toEqual(clean);
    expect(await forged(() => {})).toBe(text);
  });

  test("an export of a newer release is refused", async () => {
    const newer = await forged(([header]) => header.entryVersion++);
    await expect(verify(newer)).rejects.toThrow(/newer release.*Upgrade the workbench/);
  });

  test("fails when any part is changed, dropped, added, reordered or cut off", async () => {
    const whole = text.trimEnd();
    const lines = whole.split("\n");
    const line = fc.nat(lines.length - 1);
    // By line first, so that the short ones at either end are hit as often as the rest.
    const place = fc
      .tuple(line, fc.nat())
      .map(([row, column]) => whole.indexOf(lines[row]!) + (column % lines[row]!.length));
    const char = fc.constantFrom(...'0123456789abcdefAF"{}[],: \\é');
    const withLines = (changed: string[]) => changed.join("\n");
    const damage = fc.oneof(
      fc.tuple(place, char).map(([at, other]) => whole.slice(0, at) + other + whole.slice(at + 1)),
      fc.tuple(place, char).map(([at, extra]) => whole.slice(0, at) + extra + whole.slice(at)),
      fc
        .tuple(place, fc.integer({ min: 1, max: 2000 }))
        .map(([at, length]) => whole.slice(0, at) + whole.slice(at + length)),
      place.map((at) => whole.slice(0, at)),
      place.map((at) => whole.slice(at)),
      line.map((row) => withLines(lines.slice(0, row))),
      fc
        .tuple(line, fc.integer({ min: 1, max: 5 }))
        .map(([row, count]) => withLines(lines.toSpliced(row, count))),
      fc.tuple(line, line).map(([from, to]) => withLines(lines.toSpliced(to + 1, 0, lines[from]!))),
      fc.tuple(line, line).map(([a, b]) => withLines(lines.with(a, lines[b]!).with(b, lines[a]!))),
    );
    await fc.assert(
      fc.asyncProperty(
        damage.filter((each) => each !== whole),
        async (each) => {
          await expect(verify(each)).rejects.toBeInstanceOf(Discrepancy);
        },
      ),
      { seed: 7, numRuns: 600 },
    );
  });

  test.each<[string, (lines: Json[]) => unknown, RegExp]>([
    [
      "a better count",
      (lines) => first(lines, "cohort").allTime.passed++,
      /has allTime.passed 11, but the entries give 10/,
    ],
    ["a better rate", (lines) => (first(lines, "cohort").window.rate = 1), /has window.rate 1, but/],
    [
      "a higher ceiling",
      (lines) => (first(lines, "cohort").autonomy.ceiling = 2),
      /autonomy.ceiling 2, but the entries give 0/,
    ],
    ["a cohort left out", (lines) => lines.pop(), /is not reported/],
    [
      "a level that was not earned",
      (lines) => (first(lines, "autonomy.decided").body.level = 3),
      /level 3, but the entries give 2/,
    ],
    [
      "a lower bar than the policy's",
      (lines) => (first(lines, "autonomy.decided").body.thresholds.bars[2] = 0.1),
      /thresholds.bars.2/,
    ],
    [
      "a failure behind a promotion",
      (lines) => (first(lines, "verification").body.criteria[0].state = "failed"),
      /The decision in entry/,
    ],
    [
      "a revoke left out",
      (lines) =>
        lines.splice(
          lines.findLastIndex(({ type }) => type === "autonomy.decided"),
          1,
        ),
      /call for a decision .*revoke, level 0/,
    ],
    [
      "an entry from a newer release",
      (lines) => (first(lines, "attempt").schemaVersion = 3),
      /schema version 3.*Upgrade/,
    ],
    [
      "rules from a newer release",
      (lines) => (first(lines, "rules.adopted").body.version = 3),
      /no version 3 of the rules/,
    ],
    [
      "a return to older rules",
      (lines) => (first(lines, "rules.adopted").body.version = 1),
      /adopts version 1/,
    ],
    [
      "another policy than the one in force",
      (lines) => (first(lines, "rules.adopted").body.policy.minDecided = 20),
      /The decision in entry/,
    ],
    ["a format from a newer release", (lines) => (lines[0].schemaVersion = 2), /schema version 2.*Upgrade/],
    ["an entry that makes no sense", (lines) => (first(lines, "attempt").body = null), /^Line \d+: /],
  ])("a valid chain and signature do not hide %s", async (_, edit, named) => {
    await expect(verify(await forged(edit))).rejects.toThrow(named);
  });

  test("another key passes alone, and fails against the key given", async () => {
    const copy = await forged(() => {}, generateKeyPairSync("ed25519").privateKey);
    await verify(copy);
    await expect(verify(copy, { key: createPublicKey(key) })).rejects.toThrow(/another key/);
    await expect(verify(copy, { older: await verify(older) })).rejects.toThrow(/another key/);
  });

  test("an older export shows that history was rewritten, or lost", async () => {
    const earlier = await verify(older);
    const rewritten = await forged((lines) => (first(lines, "attempt").body.title = "Something else"));
    await verify(rewritten);
    await verify(text, { older: earlier });
    await expect(verify(rewritten, { older: earlier })).rejects.toThrow(/History was rewritten/);
    await expect(verify(older, { older: await verify(text) })).rejects.toThrow(/history was lost/);
    await expect(verify(await exportOf(await newProject()), { older: earlier })).rejects.toThrow(
      /older one of/,
    );
  });
});
