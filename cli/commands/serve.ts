import { existsSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Command, Option } from "commander";
import * as z from "zod";
import { openConfiguredDatabase } from "@/cli/database";
import { badUsage } from "@/cli/failure";
import { checkedBy, examples, type JsonOption, jsonOption } from "@/cli/options";
import { print, printJson, warn } from "@/cli/output";
import { readInThread } from "@/cli/serve/folder-reader";
import { startLog } from "@/cli/serve/log";
import { stopSignal } from "@/cli/serve/stop";
import { upgradeWithProgress } from "@/cli/serve/upgrade";
import { reserveWeb, type WebOptions } from "@/cli/serve/web";
import { DEFAULT_PORT, dataDir, forBrowser, readCredential, writeCredential } from "@/cli/settings";
import { shareDatabase } from "@/db/database";
import { createSignInLink, ensureOwner, localToken } from "@/server/access/bootstrap";
import { oidcSettings } from "@/server/access/oidc";
import { ADMIN_TOKEN_LENGTH_MIN } from "@/server/access/tokens";
import { Name } from "@/server/contract/fields";
import { startWorker } from "@/server/jobs/worker";
import { isRefusedPort, PORT_REFUSAL } from "@/server/lib/ports";
import { seedSample } from "@/server/sample";

type Options = WebOptions & JsonOption & { demo?: boolean; worker: boolean };

const Port = z
  .string()
  .refine((text) => /^\d*$/.test(text) && Number(text) <= 65535, "must be a number from 0 to 65535")
  .transform((text) => (text ? Number(text) : undefined));

export const command = new Command("serve")
  .description("Start the workbench and its worker, and print a sign-in link")
  .addOption(
    new Option("--port <number>", `0 takes any free port (default: the first free one from ${DEFAULT_PORT})`)
      .env("PORT")
      .argParser(checkedBy(Port)),
  )
  .option("--host <address>", "the address to listen on", checkedBy(Name), "127.0.0.1")
  .option("--no-worker", "leave goals, notifications and the sweep to `ewb worker`")
  .option("--demo", "add a sample project to explore")
  .addOption(jsonOption())
  .addOption(new Option("--dev").hideHelp())
  .addHelpText(
    "after",
    examples("ewb serve --demo", "DATABASE_URL=postgres://ewb@db/ewb ewb serve --host 0.0.0.0 --port 8080"),
  )
  .action(serve);

async function serve(options: Options): Promise<void> {
  const { EWB_ADMIN_TOKEN, DATABASE_URL } = process.env;
  if (EWB_ADMIN_TOKEN && EWB_ADMIN_TOKEN.length < ADMIN_TOKEN_LENGTH_MIN) {
    throw badUsage(
      `EWB_ADMIN_TOKEN must be ${ADMIN_TOKEN_LENGTH_MIN} characters or more. \`openssl rand -hex 32\` makes one.`,
    );
  }
  await refuseUnreachablePorts(options.port);
  // Refuses half a set-up now, and not at the first sign-in.
  oidcSettings();
  // Where memory is plenty, V8 lets the heap grow fourfold between collections, and a long export fills it with garbage.
  // With this, `npm run bench -- export` sees it grow by less than a third for ten times the entries.
  setFlagsFromString("--heap-growing-percent=100");
  // The developer's own terminal reads better without it.
  if (!options.dev) startLog();
  if (!DATABASE_URL && !existsSync(join(dataDir(), "database"))) warn(`Creating a database in ${dataDir()}…`);

  const started: (() => unknown)[] = [];
  try {
    const database = await openConfiguredDatabase();
    started.push(database.close);
    shareDatabase(database);
    const web = await reserveWeb(options);
    started.push(web.stop);

    await upgradeWithProgress(database);
    // First, while the ledger is empty and the sample can have a past.
    if (options.demo) {
      warn("Preparing the sample project…");
      await seedSample(database);
    }
    const owner = await ensureOwner(database);
    writeCredential({ url: web.url, token: await localToken(database, readCredential()?.token) });
    await web.open();
    if (options.worker) started.push(startWorker(database, readInThread).stop);

    const signInLink = forBrowser(web.url + (await createSignInLink(database, owner)));
    const stopped = stopSignal();
    if (!web.isLoopback)
      warn(
        "warning: other machines can reach the workbench, and it speaks plain HTTP. Put a TLS proxy in front.",
      );
    if (options.json) printJson({ url: web.url, signInLink, login: owner, dataDir: dataDir() }, 0);
    else {
      print(
        `Evidence Workbench is running at ${web.url}`,
        database.embedded
          ? `Its data is in ${dataDir()}`
          : "Its data is on the server that DATABASE_URL names.",
        "",
        `Sign in as ${owner} with this link, which works once:`,
        `  ${signInLink}`,
        "",
        "`ewb user link` prints another. Ctrl-C stops the workbench.",
      );
    }
    await stopped;
  } finally {
    for (const stop of started.reverse()) await stop();
  }
  if (!options.json) print("Stopped. The data is kept, and the next start goes on with it.");
  // Next keeps timers of its own.
  process.exit(0);
}

async function refuseUnreachablePorts(port: number | undefined): Promise<void> {
  const publicPort = Number(new URL(forBrowser("http://localhost")).port);
  for (const [setting, each] of [
    ["--port", port],
    ["AUTH_URL", publicPort],
  ] as const) {
    if (each && (await isRefusedPort(each)))
      throw badUsage(
        `Port ${each} cannot be used. ${PORT_REFUSAL} Choose another with ${setting}, such as 8080.`,
      );
  }
}
