import { DAY, type Micros } from "@/server/lib/time";
import { fleetOf } from "@/test/fleet";
import type { Workbench } from "@/test/workbench";
import { postAs } from "./http";

export const FLEET = { projects: 50, cohorts: 2000 };
const BATCH_RECORDS = 1000;

/** `from` is when every cohort had come in. */
export type History = { from: Micros; until: Micros; entries: number };

export const now = (): Micros => Date.now() * 1000;

/** Sends a made-up history through the ordinary intake, until the ledger holds this many entries. With `days`, its records are dated evenly over so many. */
export async function fill(workbench: Workbench, wanted: number, days = 0): Promise<History> {
  const fleet = fleetOf(FLEET);
  const post = await postAs(workbench, { role: "admin", projects: [] });
  const send = (records: object[]): Promise<string> => post("/evidence", JSON.stringify(records));
  const count = async (): Promise<number> => {
    let entries = 0;
    for (const { project } of fleet.teams)
      entries += (await workbench.client.list("activity", { project, limit: 1 })).items[0]?.seq ?? 0;
    return entries;
  };

  for (const records of fleet.first(now)) await send(records);
  const from = now();
  for (let left = wanted - (await count()); left > 0; left = wanted - (await count())) {
    // Decisions and findings are entries too, so half of what is left is sent before counting again.
    const size = Math.min(BATCH_RECORDS, Math.ceil(wanted / 100));
    let sent = 0;
    const sender = async (): Promise<void> => {
      while (sent < left / 2) {
        sent += size;
        await send(fleet.next(size, now() - Math.round((days * DAY * Math.max(0, left - sent)) / wanted)));
      }
    };
    await Promise.all([sender(), sender()]);
  }
  for (const records of fleet.last(now)) await send(records);
  return { from, until: now(), entries: await count() };
}
