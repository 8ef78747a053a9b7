// The longest that an agent's question, or an operator's revoke, waits while bulk work runs in another project.

import { setTimeout } from "node:timers/promises";
import { ids, sha256 } from "@/server/contract/ids";
import { chunked } from "@/server/lib/collections";
import { runSql } from "@/test/postgres";
import { attempt, COHORT, freshId, goal, proof, type Sendable, stamped, verified } from "@/test/records";
import type { Store } from "@/test/templates";
import { startWorkbench, type Workbench } from "@/test/workbench";
import { batchesOf, repeated, scanWith } from "./batches";
import type { Figure } from "./figure";
import { copyIn, copyOut } from "./floor";
import { now } from "./history";
import { type Post, postAs } from "./http";
import { databases } from "./stores";
import { formatMs, inTurn, median, timeMs, type Work } from "./timing";

const QUIET = "quiet";
const REVOCABLE = 600;
const PAUSE_MS = { admission: 10, revoke: 150 };
const MANY = 5_000;

/** `prepare` gives the work. A single request may hold a revoke up while it is written, and names a project that it `writes` to. */
type Case = { name: string; writes?: string; prepare(post: Post, workbench: Workbench): Promise<Work> };

const json = (project: string, ...records: Sendable[]): string =>
  JSON.stringify(stamped(records, project, now()));
const request = (name: string, writes: string, body: () => string): Case => ({
  name,
  writes,
  prepare: async (post) => post.bind(null, "/evidence", body()),
});
const firstEntry = async ({ client }: Workbench, project: string): Promise<string> =>
  (await client.list("activity", { project, state: "attempt", limit: 1 })).items[0]?.id ?? "";

const CASES: Case[] = [
  request("5,000 records", "large", () => batchesOf("large")(MANY)),
  request("200 attempts of 1,000 commits", "commits", () =>
    json(
      "commits",
      repeated(200, (made) =>
        attempt(freshId("a"), {
          commits: repeated(1000, (index) => sha256(`${made}/${index}`).slice(0, 40)),
        }),
      ),
    ),
  ),
  request("270 new projects", "new-0", () =>
    JSON.stringify(repeated(270, (index) => stamped([attempt("a")], `new-${index}`, now())[0])),
  ),
  {
    name: "a scan with 5,000 high results",
    writes: "scanned",
    async prepare(post): Promise<Work> {
      // The results of a first scan are a baseline, and cover nothing.
      await post("/evidence", json("scanned", verified(20), scanWith(0)));
      return post.bind(null, "/evidence", json("scanned", scanWith(MANY)));
    },
  },
  {
    name: "a goal over 5,000 cohorts turning red and green",
    async prepare(post): Promise<Work> {
      await post("/evidence", json("wide", goal("works")));
      for (const models of chunked(repeated(MANY, String), 1000))
        await post(
          "/evidence",
          json(
            "wide",
            models.map((model) => attempt(freshId("a"), { cohort: { model } })),
          ),
        );
      return async () => {
        for (const result of ["failed", "passed", "failed", "passed"] as const)
          await post("/evidence", json("wide", proof("works", freshId("c"), result)));
      };
    },
  },
  {
    name: "previewing the retraction of 20,000 records",
    async prepare(post, workbench): Promise<Work> {
      const batch = batchesOf("undone");
      for (let sent = 0; sent < 20; sent++) await post("/evidence?import=mistake", batch());
      const entry = await firstEntry(workbench, "undone");
      return () => workbench.client.previewRetraction(entry, "import.retract");
    },
  },
  {
    name: "retracting them",
    writes: "undone",
    async prepare(post, workbench): Promise<Work> {
      const subject = await firstEntry(workbench, "undone");
      const action = {
        action: "import.retract",
        requestId: "undo",
        subject,
        expectedRevision: 1,
        reason: "A mistake",
      };
      return () => post("/actions", JSON.stringify(action));
    },
  },
  {
    name: "a rebuild of that project",
    prepare:
      async (_, { client }) =>
      () =>
        client.rebuild("undone"),
  },
];

export async function* measure(): AsyncGenerator<Figure> {
  for await (const { name, create } of databases()) {
    const [store, bare] = [await create(), await create()];
    const workbench = await startWorkbench(store);
    try {
      for await (const figure of figuresOf(workbench, store, bare))
        yield { ...figure, what: `${name}: ${figure.what}` };
    } finally {
      await workbench.stop().then(store.remove).then(bare.remove);
    }
  }
}

async function* figuresOf(workbench: Workbench, store: Store, bare: Store): AsyncGenerator<Figure> {
  const post = await postAs(workbench, { role: "admin", projects: [] });
  const revocable = repeated(REVOCABLE, (index) => ({ ...COHORT, agent: `agent-${index}` }));
  await post("/evidence", json(QUIET, verified(20)));
  await post(
    "/evidence",
    json(
      "revoked",
      revocable.map((cohort) => attempt(freshId("a"), { cohort })),
    ),
  );
  const batch = batchesOf("ordinary");
  const bodies = repeated(15, () => batch());
  const alone = median(
    (await inTurn({ batch: () => post("/evidence", bodies.pop() ?? "") }, { rounds: 10, warmUps: 5 })).batch,
  );

  // Every tenth answer is recorded: a new model asks for more than it may.
  let asked = 0;
  const admit = (): Promise<string> => {
    const cohort = ++asked % 10 === 0 ? { ...COHORT, model: freshId("m") } : COHORT;
    return post("/admission", JSON.stringify({ project: QUIET, cohort, level: cohort === COHORT ? 2 : 5 }));
  };
  const revoke = (): Promise<string> => {
    const subject = ids.cohort("revoked", revocable.pop() ?? COHORT);
    return post(
      "/actions",
      JSON.stringify({ action: "autonomy.revoke", requestId: freshId("r"), subject, expectedRevision: 1 }),
    );
  };
  await inTurn({ admit, revoke }, { rounds: 20 });

  for (const { name, writes, prepare } of CASES) {
    const work = await prepare(post, workbench);
    let isOver = false;
    const longest = async (probe: () => Promise<unknown>, pauseMs: number): Promise<number> => {
      const waits = [];
      for (; !isOver; await setTimeout(pauseMs)) waits.push(await timeMs(probe));
      return Math.max(...waits);
    };
    const probes = [longest(admit, PAUSE_MS.admission), longest(revoke, PAUSE_MS.revoke)];
    const took = await timeMs(work).finally(() => {
      isOver = true;
    });
    const [admission = 0, revoked = 0] = await Promise.all(probes);
    const figure = (what: string, ms: number, against = "one batch", againstMs = alone): Figure => ({
      what: `the longest ${what} during ${name} (${formatMs(took)}), against ${against}`,
      measured: formatMs(ms),
      against: formatMs(againstMs),
      ratio: ms / againstMs,
    });
    yield { ...figure("admission", admission), target: { atMost: 1 } };
    yield { ...figure("revoke", revoked), ...(!writes && { target: { atMost: 2 } }) };
    if (!writes || !store.url || !bare.url) continue;
    const [last] = await runSql(store.url, `select max(position) from entries where project = '${writes}'`);
    const copyMs = await copyIn(bare.url, await copyOut(store.url, Number(last?.max)));
    yield figure("revoke", revoked, "COPY of the rows that it added", copyMs);
  }

  const ask =
    (project: string): Work =>
    () =>
      post("/admission", JSON.stringify({ project, cohort: COHORT, level: 2 }));
  const { none, many } = await inTurn(
    { none: ask(QUIET), many: ask("scanned") },
    { rounds: 500, warmUps: 100 },
  );
  yield {
    what: "admission with 5,000 open findings, against none",
    measured: formatMs(median(many)),
    against: formatMs(median(none)),
    ratio: median(many) / median(none),
    target: { atMost: 1.5 },
  };
}
