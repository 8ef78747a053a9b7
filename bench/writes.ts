import { ids } from "@/server/contract/ids";
import { micros } from "@/server/lib/time";
import { COHORT, freshId, stamped, verified } from "@/test/records";
import type { Store } from "@/test/templates";
import { startWorkbench, type Workbench } from "@/test/workbench";
import { BATCH_RECORDS, batchesOf } from "./batches";
import type { Figure } from "./figure";
import { copyIn, copyOut } from "./floor";
import { now } from "./history";
import { type Post, postAs } from "./http";
import { releasedPath } from "./released";
import { databases, type Kind } from "./stores";
import { formatMs, inTurn, median, timeMs } from "./timing";

const PROJECT = "shop";
const BATCHES = 30;
const SENDERS = 32;
const IMPORTS = 4;
const REVOKES = 21;

export async function* measure(): AsyncGenerator<Figure> {
  for await (const kind of databases()) {
    const store = await kind.create();
    const workbench = await startWorkbench(store);
    try {
      await workbench.client.createProject({ key: PROJECT });
      const post = await postAs(workbench, { role: "operator", projects: [PROJECT] });
      const named = (figure: Figure): Figure => ({ ...figure, what: `${kind.name}: ${figure.what}` });
      for await (const figure of batches(kind, post, store)) yield named(figure);
      yield named(await senders(post));
      yield named(await revokes(workbench, post));
    } finally {
      await workbench.stop();
      await store.remove();
    }
  }
}

const json = batchesOf(PROJECT);
const perSecond = (count: number, ms: number): string => `${Math.round((count * 1000) / ms)} a second`;

async function* batches({ create }: Kind, post: Post, { url }: Store): AsyncGenerator<Figure> {
  const [old, bare] = [await create({ migrated: false }), await create()];
  const released = await startWorkbench(old, { program: releasedPath("ewb.js") });
  try {
    await released.client.createProject({ key: PROJECT });
    const postOld = await postAs(released, { role: "operator", projects: [PROJECT] });
    let [batch, watermark] = ["", ""];
    const copies: number[] = [];
    const times = await inTurn(
      {
        make: () => {
          batch = json();
        },
        intake: async () => {
          ({ watermark } = JSON.parse(await post("/evidence", batch)));
        },
        released: () => postOld("/evidence", batch),
        copy: async () =>
          url && bare.url && copies.push(await copyIn(bare.url, await copyOut(url, micros(watermark)))),
      },
      { rounds: BATCHES, warmUps: 5 },
    );
    const intake = median(times.intake);
    const against = (what: string, ms: number): Figure => ({
      what: `intake in batches, against ${what}`,
      measured: perSecond(BATCH_RECORDS, intake),
      against: perSecond(BATCH_RECORDS, ms),
      ratio: ms / intake,
    });
    yield { ...against("release 0.1.0", median(times.released)), target: { atLeast: 2 } };
    if (copies.length > 0) yield against("COPY of the same rows", median(copies));
  } finally {
    await released.stop();
    await Promise.all([old.remove(), bare.remove()]);
  }
}

async function senders(post: Post): Promise<Figure> {
  const send = async (count: number): Promise<void> => {
    for (let sent = 0; sent < count; sent++) await post("/evidence", json(1));
  };
  const [alone, each] = [64, 10];
  const times = await inTurn(
    { one: () => send(alone), many: () => Promise.all(Array.from({ length: SENDERS }, () => send(each))) },
    { rounds: 7, warmUps: 2 },
  );
  const [one, many] = [median(times.one), median(times.many)];
  return {
    what: `${SENDERS} senders of single records, against one`,
    measured: perSecond(SENDERS * each, many),
    against: perSecond(alone, one),
    ratio: (SENDERS * each) / many / (alone / one),
    target: { atLeast: 4 },
  };
}

async function revokes({ client }: Workbench, post: Post): Promise<Figure> {
  const cohorts = Array.from({ length: REVOKES }, (_, index) => ({ ...COHORT, agent: `agent-${index}` }));
  await post(
    "/evidence",
    JSON.stringify(
      stamped(
        cohorts.map((cohort) => verified(1, "passed", { cohort })),
        PROJECT,
        now(),
      ),
    ),
  );
  const subjects = [];
  for (const cohort of cohorts)
    subjects.push((await client.get("cohorts", ids.cohort(PROJECT, cohort))).item);
  const alone: number[] = [];
  for (const batch of Array.from({ length: 9 }, () => json(BATCH_RECORDS)))
    alone.push(await timeMs(() => post("/evidence", batch)));

  let importing = true;
  const imports = Array.from({ length: IMPORTS }, async () => {
    while (importing) await post("/evidence", json(BATCH_RECORDS));
  });
  const waited: number[] = [];
  for (const [index, { id, revision }] of subjects.entries()) {
    // So that the revokes fall all over a batch's life.
    await new Promise((resolve) => setTimeout(resolve, median(alone) * (1 + index / REVOKES)));
    const request = {
      action: "autonomy.revoke",
      requestId: freshId("r"),
      subject: id,
      expectedRevision: revision,
    };
    waited.push(
      await timeMs(async () => {
        const { state } = JSON.parse(await post("/actions", JSON.stringify(request)));
        if (state !== "confirmed") throw new Error(`A revoke was ${state}.`);
      }),
    );
  }
  importing = false;
  await Promise.all(imports);
  return {
    what: `a revoke during ${IMPORTS} imports, against one batch alone`,
    measured: formatMs(median(waited)),
    against: formatMs(median(alone)),
    ratio: median(waited) / median(alone),
    target: { atMost: 2 },
  };
}
