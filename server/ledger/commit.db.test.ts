import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { entries } from "@/db/schema/ledger";
import { attempts } from "@/db/schema/verification";
import { digest, ids } from "@/server/contract/ids";
import { HOUR, micros } from "@/server/lib/time";
import { WORKBENCH } from "@/server/rules/entry";
import { isEmbedded } from "@/test/database";
import { useProjects } from "@/test/project";
import { attempt, unverified, verification, verified } from "@/test/records";
import { chainHash, GENESIS } from "./chain";
import { commit, inTurn } from "./commit";
import { rowAt } from "./state";

const newProject = useProjects();

test("positions rise in commit order, though the clock stands still or steps back", async () => {
  const { db, now } = await newProject();
  const seen: number[] = [];
  const take = (clock: number) =>
    commit({ ...db, clock: () => clock }, async (open) => seen.push(open.watermark));
  await Promise.all([now(), now(), now() - HOUR, now()].map(take));
  expect(seen).toEqual([0, 1, 2, 3].map((step) => seen[0]! + step));
});

test("each project has a gapless chain of its own, which holds as it is read back", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  const awkward = attempt("é😀", {
    costUsd: 1e-7,
    durationMs: 0.1 + 0.2,
    title: '"\\\u2028',
    payload: "log",
  });
  await Promise.all([
    shop.send(verified(12)),
    other.send(verified(2)),
    shop.send(awkward),
    shop.send(unverified(60)),
  ]);

  const all = await shop.entries();
  expect(all.length).toBeGreaterThan(85);
  for (const [index, entry] of all.entries()) {
    expect(entry).toMatchObject({
      seq: index + 1,
      bodyDigest: digest(entry.body),
      hash: chainHash(all[index - 1]?.hash ?? GENESIS, entry),
    });
  }
});

test("the hash covers every part of the envelope", async () => {
  const [entry] = await (await newProject()).entries();
  const { hash, body: _body, fingerprint: _fingerprint, ...envelope } = entry!;
  const uncovered = Object.keys(envelope).filter(
    (name) => chainHash(GENESIS, { ...envelope, [name]: "x" }) === hash,
  );
  expect([chainHash(GENESIS, envelope), uncovered]).toEqual([hash, []]);
});

test.each(["update entries set seq = 0", "delete from entries", "truncate entries"])(
  "the database refuses to %s",
  async (statement) => {
    const { db } = await newProject();
    const before = await db.queries.$count(entries);
    await expect(db.queries.execute(sql.raw(statement))).rejects.toMatchObject({
      cause: { message: expect.stringContaining("append-only") },
    });
    expect(await db.queries.$count(entries)).toBe(before);
  },
);

// On a server, which connection asks for the lock first is a matter of timing.
test.runIf(isEmbedded)(
  "an action goes ahead of imports that wait their turn, and one that fails does not stop the next",
  async () => {
    const { db } = await newProject();
    const order: string[] = [];
    const step = (name: string) => async () => {
      order.push(name);
      if (name === "import 1") throw new Error("bad input");
    };
    const imports = [1, 2].map((number) => inTurn(db, () => commit(db, step(`import ${number}`))));
    await Promise.allSettled([...imports, commit(db, step("action"))]);
    expect(order).toEqual(["action", "import 1", "import 2"]);
  },
);

test.skipIf(isEmbedded)("a writer that falls silent loses the lock, and its commit", async () => {
  const { db, key } = await newProject();
  const draft = { type: "access.changed", subject: "frozen", body: { summary: "Frozen" } } as const;
  let next: Promise<number> | undefined;
  const frozen = commit(db, async (open) => {
    await open.append(key, WORKBENCH, [draft]);
    const [limit] = await open.tx.execute(sql`show idle_in_transaction_session_timeout`);
    expect(Object.values(limit)).toEqual(["1min"]);
    await open.tx.execute(sql`set local idle_in_transaction_session_timeout = '50ms'`);
    next = commit(db, async ({ tx }) => tx.$count(entries, sql`subject = 'frozen'`));
    await next;
  });
  await expect(frozen).rejects.toThrow();
  expect(await next).toBe(0);
});

test("a state row is read as it stood at any position", async () => {
  const shop = await newProject();
  const first = micros((await shop.send(attempt("a"))).watermark);
  const second = micros((await shop.send(verification("a"))).watermark);
  const gateAt = async (watermark: number) =>
    (await rowAt({ tx: shop.db.queries, watermark }, attempts, ids.attempt(shop.key, "a")))?.gate;
  expect(await Promise.all([first - 1, first, second - 1, second].map(gateAt))).toEqual([
    undefined,
    "not_tested",
    "not_tested",
    "passed",
  ]);
});
