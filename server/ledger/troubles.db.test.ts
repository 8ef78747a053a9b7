import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Database } from "@/db/database";
import { systemCaller } from "@/server/access/caller";
import { createProject } from "@/server/access/projects";
import { askAdmission } from "@/server/intake/admission/admit";
import { receive } from "@/server/intake/evidence/receive";
import { sweepDue, sweepProject } from "@/server/jobs/sweep";
import { DAY, MINUTE, micros } from "@/server/lib/time";
import { upgradeProjects } from "@/server/maintenance/upgrade";
import { attentionRows } from "@/server/reporting/attention/list";
import { read } from "@/server/reporting/snapshot";
import { describeSnapshot, requireRecording } from "@/server/reporting/status";
import { useDatabase } from "@/test/database";
import { attempt, COHORT, freshId, goal, proof, type Sendable, stamped, verified } from "@/test/records";
import { SERVER_CLOCK } from "./clock";
import { probeRoom } from "./room";

const ADMIN = systemCaller("Test");
const YEAR = 365 * DAY;
const database = useDatabase();
const run = (text: string) => database().queries.execute(sql.raw(text));

/** A trusted cohort and a passing goal, on the database's own clock. */
async function openShop(db: Database = database()) {
  const project = freshId("shop");
  await createProject(db, ADMIN, { key: project, classification: "internal", sample: false });
  const shop = {
    project,
    send: (...records: Sendable[]) => receive(db, ADMIN, stamped(records, project, Date.now() * 1000)),
    async ask(level: number) {
      const { decision, reasons } = await askAdmission(db, ADMIN, { project, cohort: COHORT, level });
      return `${decision}: ${reasons[0]?.code}`;
    },
    attention: () =>
      read(db, ADMIN, { project }, async (snapshot) => ({
        titles: (await attentionRows(snapshot)).flatMap((row) =>
          row.project === project ? row.item().title : [],
        ),
        ledger: (await describeSnapshot(snapshot)).sources[0]?.state,
      })),
  };
  await shop.send(verified(12), goal("tests", { freshFor: "P1D" }), proof("tests", "aaaaaaa", "passed"));
  return shop;
}

/** Adds to the expression that every reading of the database's clock uses. */
function setClockAhead(span: number) {
  const added = sql.raw(` + ${span}`);
  SERVER_CLOCK.queryChunks.push(added);
  const correct = () => void SERVER_CLOCK.queryChunks.splice(1);
  onTestFinished(correct);
  return correct;
}

test("a clock that is a year ahead for a while does no lasting harm, whatever comes meanwhile", async () => {
  const db = database();
  const shop = await openShop();

  const correct = setClockAhead(YEAR);
  await sweepDue(db);
  const [during] = await Promise.all([
    shop.send(verified(1)),
    sweepProject(db, shop.project),
    shop.send(verified(1)),
  ]);
  expect(micros(during.watermark)).toBeLessThan(Date.now() * 1000 + MINUTE);
  expect(await shop.attention()).toEqual({ titles: ["The database's clock has leapt"], ledger: "stale" });

  correct();
  expect(await shop.ask(2)).toBe("allow: within_ceiling");
  expect(await shop.attention()).toEqual({ titles: [], ledger: "current" });
  await shop.send(proof("tests", "bbbbbbb", "failed"));
  expect((await shop.attention()).titles).toEqual(["The goal “tests” is failing"]);
});

test("a clock behind the ledger is in Attention, and a start takes back the time in which nothing was recorded", async () => {
  const shop = await openShop();
  await run(`update head set position = position + ${YEAR}`);
  await run(`update projects set swept_at = (select position from head)`);
  expect((await shop.attention()).titles).toContain("The database's clock is behind the ledger");

  await upgradeProjects(database());

  expect(await shop.attention()).toEqual({ titles: [], ledger: "current" });
  expect(await shop.ask(2)).toBe("allow: within_ceiling");
  expect(await run("select from projects where swept_at is not null")).toHaveLength(0);
});

test("once evidence is refused for want of room, health, Attention and admission say so until there is room", async () => {
  const db = database();
  const shop = await openShop();
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await run(`create function refuse() returns trigger language plpgsql
    as $$ begin raise 'could not extend file' using errcode = '53100'; end $$`);
  await run("create trigger refuse before insert on entries execute function refuse()");

  await expect(shop.send(attempt("disaster", { critical: true }))).rejects.toThrow();
  await probeRoom(db);

  await expect(requireRecording(db)).rejects.toThrow("Evidence cannot be recorded");
  expect(await shop.attention()).toEqual({ titles: ["Evidence cannot be recorded"], ledger: "stale" });
  expect([await shop.ask(2), await shop.ask(0)]).toEqual(["deny: cannot_record", "allow: within_ceiling"]);

  await run("drop function refuse cascade");
  const [before] = await run("select count(*) from entries");
  await probeRoom(db);

  await requireRecording(db);
  expect(await shop.ask(2)).toBe("allow: within_ceiling");
  expect([...(await run("select count(*) from entries"))]).toEqual([before]);
});
