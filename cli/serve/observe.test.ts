import { once } from "node:events";
import { createServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { DrizzleQueryError } from "drizzle-orm";
import { expect, test } from "vitest";
import { requestDurations } from "@/server/maintenance/traffic";
import { createLog, toLogFields } from "./log";
import { observe } from "./observe";

test("a request's signal aborts when its client goes away, and not when it is answered", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const aborted: boolean[] = [];
  for (const leaves of [true, false]) {
    const client = get({ host: "127.0.0.1", port: (server.address() as AddressInfo).port, agent: false }).on(
      "error",
      () => {},
    );
    const [request, response] = await once(server, "request");
    const signal = observe(request, response);
    if (leaves) client.destroy();
    else response.end();
    await once(response, "close");
    aborted.push(signal.aborted);
  }
  server.close();
  expect(aborted).toEqual([true, false]);
  const counts = (await requestDurations.get()).values.filter(({ metricName }) =>
    metricName?.endsWith("_count"),
  );
  expect(counts.map(({ labels, value }) => [labels.status, value])).toEqual([
    [499, 1],
    [200, 1],
  ]);
});

test("a line of the log is JSON, with neither a secret nor a failed query's values", () => {
  const error = new DrizzleQueryError(
    "insert into secrets values ($1)",
    ["SIGNING\n    at KEY"],
    new Error("disk full"),
  );
  const said = `postgres://ewb:hunter22@db/ewb\n\u009b ewb_${"x".repeat(43)}`;
  const lines: string[] = [];
  const log = createLog({ write: (line) => lines.push(line.trimEnd()) });
  for (const parts of [[said, error], [error.stack]]) log.error(toLogFields(parts));
  expect(lines.join()).not.toMatch(/hunter22|ewb_x|SIGNING|KEY|\p{Cc}/u);
  expect(JSON.parse(lines[0]!)).toMatchObject({
    level: "error",
    message: "postgres://[masked]@db/ewb\n\u009b [masked] disk full",
    stack: expect.arrayContaining([expect.stringContaining("observe.test.ts")]),
  });
});
