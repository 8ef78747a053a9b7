import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { probeRoom } from "@/server/ledger/room";
import { formatTime, HOUR, MINUTE, micros } from "@/server/lib/time";
import { examine } from "@/server/maintenance/doctor";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, stamped, verified } from "@/test/records";

const newProject = useProjects();

test("when the clock steps back, commits stay in order, the past stays as it read, and a revoke holds", async () => {
  const shop = await newProject();
  const api = apiOf(shop, "admin");
  const checks = async () =>
    (await examine(shop.db, shop.callers.admin, shop.key)).flatMap(({ name, state }) =>
      state === "ok" || name === "database" ? [] : `${name}: ${state}`,
    );
  await api.send(verified(10));
  // An instant after the last commit, where the next ones would fall if only that commit held them back.
  const at = formatTime(shop.pass(MINUTE));
  const past = await api.items(`/verifications?at=${at}`);
  expect((await api.admit(2)).decision).toBe("allow");

  shop.pass(-2 * HOUR);
  const { watermark } = await api.send(attempt("bad", { critical: true }));
  await shop.sweep();
  expect(micros(watermark)).toBeGreaterThan(micros(at));
  expect(await api.items(`/verifications?at=${at}`)).toEqual(past);
  expect(await api.items("/verifications")).toHaveLength(11);
  expect((await api.admit(2)).decision).toBe("deny");
  expect(await checks()).toEqual(["clock: warning"]);

  await shop.sweep(2 * HOUR);
  expect((await api.admit(2)).decision).toBe("deny");
  expect(await checks()).toEqual([]);
});

test.each([
  ["53100", "could not extend file: No space left on device"],
  ["XX000", "could not extend file: File too large"],
  ["25006", "cannot execute INSERT in a read-only transaction"],
])(
  "a database that cannot write (%s) is a 503 with the next step, and keeps no half",
  async (code, message) => {
    const shop = await newProject();
    const api = apiOf(shop, "verifier");
    const mend = () => shop.db.queries.execute(sql`drop function if exists refuse cascade`);
    onTestFinished(async () => void (await mend()));
    await shop.db.queries.execute(
      sql.raw(`create function refuse() returns trigger language plpgsql
        as $$ begin raise '${message}' using errcode = '${code}'; end $$;
      create trigger refuse before insert on cohorts execute function refuse()`),
    );
    const records = stamped(verified(3), shop.key, shop.now());
    const log = vi.spyOn(console, "error").mockImplementationOnce(() => {});

    expect(await api.post("/evidence", records)).toMatchObject({
      status: 503,
      body: { code: "database_unavailable", detail: expect.stringContaining("check that its disk has room") },
    });
    expect(log).toHaveBeenCalledOnce();
    log.mockRestore();
    await mend();
    await probeRoom(shop.db);
    expect((await api.post("/evidence", records)).body).toMatchObject({ accepted: 6, duplicates: 0 });
  },
);
