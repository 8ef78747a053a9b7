import { byId, groupBy } from "@/server/lib/collections";
import { aboutKind, type Entry, ofType, unretracted } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";
import { advance, UNSCANNED } from "./results";

export async function scans(step: Step): Promise<void> {
  for (const [id, own] of groupBy(aboutKind(step.entries, "scn"), (entry) => entry.subject))
    await foldLine(step, id, own);
}

async function foldLine(step: Step, id: string, entries: Entry[]): Promise<void> {
  const { store, project } = step;
  const open = byId(await store.find("scanResults", { lineId: id, open: true }));
  const before = (await store.get("scanLines", [id])).get(id);
  // Scans are large, so only a retraction reads the earlier ones again.
  const line = entries.every(({ type }) => type === "scan")
    ? ofType(entries, "scan").reduce(advance, { scannedAt: before?.scannedAt ?? null, open })
    : ofType(unretracted((await store.loadHistories([id])).get(id) ?? []), "scan").reduce(advance, UNSCANNED);

  await step.save("scanLines", [{ before, after: { id, project, scannedAt: line.scannedAt } }]);
  const closed = byId([...open.values()].map((row) => ({ ...row, open: false })));
  await step.update("scanResults", new Map([...closed, ...line.open]), (_, row) => row);
}
