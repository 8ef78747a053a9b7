import { sql } from "drizzle-orm";
import { openDatabase } from "@/db/open";
import { ids } from "@/server/contract/ids";
import { formatTime } from "@/server/lib/time";
import { attempt, COHORT, freshId, stamped, verification, verified } from "@/test/records";
import { startWorkbench, type Workbench } from "@/test/workbench";
import type { Figure } from "./figure";
import { now } from "./history";
import { type Post, postAs } from "./http";
import { databases, type Kind } from "./stores";
import { formatMs, inTurn, median, timeMs } from "./timing";

const PROJECT = "shop";
const BATCH_RECORDS = 1000;
const COHORTS = 10;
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
      for (const figure of [await batches(kind, post), await senders(post), await revokes(workbench, post)])
        yield { ...figure, what: `${kind.name}: ${figure.what}` };
    } finally {
      await workbench.stop();
      await store.remove();
    }
  }
}

/** An attempt or its verification, turn about, each with a time of its own. */
function* work(): Generator<object, never> {
  for (let made = 0; ; made++) {
    const [id, cohort] = [freshId("attempt-"), { model: `model-${made % COHORTS}` }];
    const stamp = { project: PROJECT, occurredAt: formatTime(now() - 1000 + (made % 1000)) };
    yield attempt(id, { ...stamp, cohort, title: `Change number ${made}` });
    yield verification(id, made % 7 === 0 ? "failed" : "passed", stamp);
  }
}

const records = work();
const json = (count: number): string =>
  JSON.stringify(Array.from({ length: count }, () => records.next().value));
const perSecond = (count: number, ms: number): string => `${Math.round((count * 1000) / ms)} a second`;

async function batches({ create }: Kind, post: Post): Promise<Figure> {
  const store = await create();
  const bare = await openDatabase(store);
  try {
    await bare.queries.execute(sql`create table bare (record jsonb)`);
    let batch = "";
    const times = await inTurn(
      {
        make: () => {
          batch = json(BATCH_RECORDS);
        },
        intake: () => post("/evidence", batch),
        insert: () =>
          bare.queries.execute(sql`insert into bare select jsonb_array_elements(${batch}::jsonb)`),
      },
      { rounds: BATCHES, warmUps: 5 },
    );
    const [intake, insert] = [median(times.intake), median(times.insert)];
    return {
      what: "intake in batches, against a bare INSERT",
      measured: perSecond(BATCH_RECORDS, intake),
      against: perSecond(BATCH_RECORDS, insert),
      ratio: insert / intake,
      target: { atLeast: 1 / 8 },
    };
  } finally {
    await bare.close();
    await store.remove();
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
