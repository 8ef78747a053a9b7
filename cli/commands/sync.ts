import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import * as z from "zod";
import { findCheckout } from "@/cli/agent/checkout";
import { withoutCommands } from "@/cli/ci/log";
import { Failure, reportFailure } from "@/cli/failure";
import { findToken, gitHubApi } from "@/cli/github/api";
import { dropUnused, keep, readKept } from "@/cli/github/cache";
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
import { cacheDir } from "@/server/check/place";
import { Duration, Name } from "@/server/contract/fields";
import { deriveId } from "@/server/contract/ids";
import { plural } from "@/server/contract/wording";
import { sourceRecord } from "@/server/integrations/formats/reading";
import { distinct } from "@/server/lib/collections";
import { DAY, MINUTE, parseDuration } from "@/server/lib/time";

type Options = ProjectOption &
  JsonOption & { baseUrl: string; days: number; every?: string; resource?: string; check?: string[] };
type Progress = { since: number; done: string[]; notes: string[] };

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
  .option(
    "--check <name>",
    "a check, a commit status or a workflow's file that verifies, beside what the branch requires. Repeat it for more",
    (name: string, earlier: string[] = []) => [...earlier, checkedBy(Name.trim().min(1, "is empty"))(name)],
  )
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
  .addHelpText("after", examples("ewb sync github acme/shop --project shop --check ci.yml --every PT10M"))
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
  asked: number,
  options: Options,
): Promise<void> {
  const [owner = "", repo = ""] = name.split("/");
  const source = `github:${name.toLowerCase()}`;
  const folder = join(cacheDir(), "github", deriveId("repository", options.baseUrl, source));
  // What a sync that was cut short has sent, which the next one need not read again.
  const progressPath = join(folder, deriveId("progress", client.url, project, ...(options.check ?? [])));
  const progress = await readKept<Progress>(progressPath);
  const since = Math.min(asked, progress?.since ?? asked);
  const api = gitHubApi({
    baseUrl: options.baseUrl,
    token: findToken(),
    onWait: (seconds) => warn(`Waiting ${seconds} s for GitHub's rate limit…`),
    cacheFolder: folder,
  });
  const { failure, done, ...reading } = await readGitHub(api, {
    owner,
    repo,
    project,
    resource: options.resource,
    since: new Date(since),
    checks: options.check ?? [],
    done: progress?.done,
    agents: await ownAgents((await findCheckout("."))?.root ?? "."),
    ownersOf: (commits) => lookUpOwners(client, project, commits),
    onProgress: (count, total) =>
      count % PROGRESS_STEP === 0 && warn(`Read ${count} of ${total} pull requests…`),
  });

  const notes = distinct([...(progress?.notes ?? []), ...reading.notes]);
  const marks = failure
    ? [{ ...sourceRecord(project, source, new Date().toISOString(), [failure]), state: "unavailable" }]
    : await sourceRecords({ ...reading, notes, source }, project, client);
  const records = [...reading.records, ...marks];
  checkReading({ notes, records }, Date.now() * 1000);
  for (const warning of reading.warnings ?? []) warn(withoutCommands(`warning: ${warning}`));
  for (const note of notes) warn(`partial: ${note}`);
  // A workflow's goal is sent with the time of whichever run came first in this reading.
  const totals = await sendReading(client, { notes, records, yields: ({ type }) => type === "goal" }, source);
  if (failure) {
    if (done.length === 0) throw new Failure(failure);
    await keep(progressPath, { since, done, notes } satisfies Progress);
    throw new Failure(`${failure} What was read is kept, and the next sync goes on from there.`);
  }
  await rm(progressPath, { force: true });
  await dropUnused(folder);
  printResult(
    options,
    { ...totals, partial: notes.length > 0, notes, warnings: reading.warnings },
    `Added ${plural(totals.accepted, "record")}; ${totals.duplicates} already there.`,
  );
}
