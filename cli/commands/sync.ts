import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import * as z from "zod";
import { findCheckout } from "@/cli/agent/checkout";
import { Failure, reportFailure } from "@/cli/failure";
import { gitHubApi, gitHubFailure } from "@/cli/github/api";
import { readGitHub } from "@/cli/github/read";
import { checkReading } from "@/cli/import/batches";
import { lookUpOwners, ownAgents } from "@/cli/import/git";
import { sendReading } from "@/cli/import/send";
import { sourceRecords } from "@/cli/import/source-state";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
  requireProject,
} from "@/cli/options";
import { printResult, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import type { Client } from "@/client";
import { Duration, Name } from "@/server/contract/fields";
import { plural } from "@/server/contract/wording";
import { sourceRecord } from "@/server/integrations/formats/reading";
import { DAY, MINUTE, parseDuration } from "@/server/lib/time";

type Options = ProjectOption &
  JsonOption & { baseUrl: string; days: number; every?: string; resource?: string };

const DAY_MS = DAY / 1000;
const PROGRESS_STEP = 25;

const FullName = z.string().regex(/^[\w.-]+\/[\w.-]+$/, "must be OWNER/REPO");
const Period = Duration.refine((text) => {
  const length = parseDuration(text) ?? 0;
  return length >= MINUTE && length <= DAY;
}, "must be from a minute to a day, such as PT10M");

export const command = new Command("sync")
  .description("Read evidence from another service")
  .addHelpText("after", examples("ewb sync github acme/shop --project shop"));

command
  .command("github")
  .description("Read a repository's pull requests, checks, reviews and workflow runs, with GITHUB_TOKEN")
  .argument("<owner/repo>", "the repository", checkedBy(FullName))
  .addOption(projectOption())
  .option("--resource <name>", "its name in the project (default: OWNER/REPO)", checkedBy(Name))
  .option("--days <number>", "how far back to read", checkedBy(z.coerce.number().int().min(1).max(3650)), 30)
  .option(
    "--every <duration>",
    "keep running, and read again after this ISO 8601 duration",
    checkedBy(Period),
  )
  .addOption(
    new Option("--base-url <url>", "the API's address")
      .env("GITHUB_API_URL")
      .argParser(checkedBy(z.url({ protocol: /^https?$/, error: "must be an http or https address" })))
      .default("https://api.github.com"),
  )
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb sync github acme/shop --project shop --every PT10M"))
  .action(syncGitHub);

async function syncGitHub(name: string, options: Options): Promise<void> {
  const project = requireProject(await findProject(options));
  const client = connect();
  let since = Date.now() - options.days * DAY_MS;
  if (!options.every) return syncOnce(client, name, project, since, options);
  for (;;) {
    // A check that ends, or is run again, does not move its pull request's time of update.
    const next = Math.max(since, Date.now() - DAY_MS);
    await syncOnce(client, name, project, since, options).then(() => {
      since = next;
    }, reportFailure);
    await sleep((parseDuration(options.every) ?? 0) / 1000);
  }
}

async function syncOnce(
  client: Client,
  name: string,
  project: string,
  since: number,
  options: Options,
): Promise<void> {
  const [owner = "", repo = ""] = name.split("/");
  const source = `github:${name.toLowerCase()}`;
  const api = gitHubApi({
    baseUrl: options.baseUrl,
    token: process.env.GITHUB_TOKEN || process.env.GH_TOKEN || undefined,
    onWait: (seconds) => warn(`Waiting ${seconds} s for GitHub's rate limit…`),
  });
  const reading = await readGitHub(api, {
    owner,
    repo,
    project,
    resource: options.resource,
    since: new Date(since),
    agents: await ownAgents((await findCheckout("."))?.root ?? "."),
    ownersOf: (commits) => lookUpOwners(client, project, commits),
    onProgress: (done, total) =>
      done % PROGRESS_STEP === 0 && warn(`Read ${done} of ${total} pull requests…`),
  }).catch(async (error) => {
    const why = gitHubFailure(error);
    if (!why) throw error;
    await client.sendEvidence([
      {
        ...sourceRecord(project, source, new Date().toISOString(), [why]),
        state: "unavailable",
      },
    ]);
    throw new Failure(why);
  });

  const records = [...reading.records, ...(await sourceRecords({ ...reading, source }, project, client))];
  checkReading({ ...reading, records }, Date.now() * 1000);
  for (const note of reading.notes) warn(`partial: ${note}`);
  // A workflow's goal is sent with the time of whichever run came first in this reading.
  const totals = await sendReading(
    client,
    { ...reading, records, yields: ({ type }) => type === "goal" },
    source,
  );
  const { notes } = reading;
  printResult(
    options,
    { ...totals, partial: notes.length > 0, notes },
    `Added ${plural(totals.accepted, "record")}; ${totals.duplicates} already there.`,
  );
}
