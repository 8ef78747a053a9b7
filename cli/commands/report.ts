import { Command, Option } from "commander";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
} from "@/cli/options";
import { print, printJson } from "@/cli/output";
import { connect } from "@/cli/settings";
import { ApiError } from "@/client";
import { Time } from "@/server/contract/fields";
import { REPORT_KINDS, type ReportKind } from "@/server/contract/records/mission/lessons";

type Options = ProjectOption &
  JsonOption & { kind?: ReportKind; at?: string; since?: string; until?: string };

export const command = new Command("report")
  .description("Print a mission's reports, computed from its evidence, as Markdown or JSON")
  .argument("<mission>", "its id or key")
  .addOption(new Option("--kind <kind>", "one report (default: all six)").choices(REPORT_KINDS))
  .addOption(projectOption("the project, where several have a mission of this key"))
  .option("--at <time>", "as it was known at a past instant", checkedBy(Time))
  .option("--since <time>", "where a summary starts, and a briefing's decisions", checkedBy(Time))
  .option("--until <time>", "where a summary ends", checkedBy(Time))
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples(
      "ewb report checkout-v2 --kind briefing",
      "ewb report checkout-v2 --kind health --json > health-check.json",
    ),
  )
  .action(report);

async function report(mission: string, options: Options): Promise<void> {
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
