import { Command, Option } from "commander";
import { badUsage } from "@/cli/failure";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
} from "@/cli/options";
import { print, printJson, printResult } from "@/cli/output";
import { connect } from "@/cli/settings";
import { ApiError } from "@/client";
import { Time, Zone } from "@/server/contract/fields";
import { REPORT_KINDS, type ReportKind } from "@/server/contract/records/mission/lessons";
import { micros } from "@/server/lib/time";
import { findZone } from "@/server/lib/zone";
import { toMarkdown } from "@/server/reporting/markdown";
import { weekBefore } from "@/server/reporting/overview/period";
import { layOutOverview, overviewUrl } from "@/server/reporting/overview/report";

type Options = ProjectOption &
  JsonOption & {
    weekly?: boolean;
    zone?: string;
    kind?: ReportKind;
    at?: string;
    since?: string;
    until?: string;
  };

export const command = new Command("report")
  .description("Print the week's overview or a mission's reports, as Markdown or JSON")
  .argument("[mission]", "its id or key")
  .addOption(new Option("--weekly", "the overview of the last seven days").conflicts("kind"))
  .option("--zone <name>", "with --weekly, the time zone (default: this machine's)", checkedBy(Zone))
  .addOption(
    new Option("--kind <kind>", "one report of the mission (default: all six)").choices(REPORT_KINDS),
  )
  .addOption(projectOption("the project, where there are several"))
  .option("--at <time>", "as it was known at a past instant", checkedBy(Time))
  .option(
    "--since <time>",
    "where the overview or a summary starts, and a briefing's decisions",
    checkedBy(Time),
  )
  .option("--until <time>", "where the overview or a summary ends", checkedBy(Time))
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples(
      "ewb report --weekly",
      "ewb report checkout-v2 --kind briefing",
      "ewb report checkout-v2 --kind health --json > health-check.json",
    ),
  )
  .action((mission: string | undefined, options: Options) => {
    if (Boolean(options.weekly) === (mission !== undefined))
      throw badUsage("Name a mission, or give --weekly, and not both.");
    return mission === undefined ? reportWeek(options) : reportMission(mission, options);
  });

async function reportWeek(options: Options): Promise<void> {
  const { at, until, zone = findZone() ?? "UTC" } = options;
  const [client, project] = [connect(), await findProject(options)];
  // The workbench's time, which need not be this machine's.
  const end = until ?? at ?? (await client.list("policies", { project, limit: 1 })).snapshot.asOf;
  const since = options.since ?? weekBefore(micros(end), zone).since;
  const overview = await client.overview({ project, at, since, until, zone });
  const { title, blocks } = layOutOverview(overview);
  const markdown = `${toMarkdown(title, blocks)}\n<${overviewUrl(client.url, overview, project)}>`;
  printResult(options, overview, ...markdown.split("\n"));
}

async function reportMission(mission: string, options: Options): Promise<void> {
  const { kind, json, since, until } = options;
  const client = connect();
  const project = await findProject(options);
  // Several requests, pinned to one snapshot.
  const { snapshot, item } = await client
    .get("missions", mission, { project, at: options.at })
    .catch((error) => {
      if (error instanceof ApiError && error.code === "not_found")
        error.message += ` The keys are at ${client.url}/missions, and in \`ewb export missions\`.`;
      throw error;
    });
  const query = {
    since,
    until,
    at: snapshot.watermark,
    asOf: snapshot.asOf,
    format: json ? "json" : "markdown",
  } as const;
  const texts = new Map<ReportKind, string>();
  for (const each of kind ? [kind] : REPORT_KINDS) texts.set(each, await client.report(item.id, each, query));
  if (!json) {
    for (const line of [...texts.values()].join("\n").trimEnd().split("\n")) print(line);
    return;
  }
  const values = Object.fromEntries([...texts].map(([each, text]) => [each, JSON.parse(text)]));
  printJson(kind ? values[kind] : values);
}
