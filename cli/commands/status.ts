import { Command } from "commander";
import {
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
} from "@/cli/options";
import { printResult } from "@/cli/output";
import { connect } from "@/cli/settings";
import type { Page } from "@/client";
import type { AttentionSection } from "@/server/contract/finding";
import type { AttentionItem } from "@/server/contract/replies/findings";
import { plural } from "@/server/contract/wording";
import { byId, groupBy } from "@/server/lib/collections";

const HEADINGS: Record<AttentionSection, string> = {
  decision: "Needs a decision",
  blocked: "Blocked",
  verification: "Not verified",
  stale: "Stale",
  regression: "Regressions",
};

export const command = new Command("status")
  .description("Show what needs attention. Exits with 1 while something critical is open")
  .addOption(projectOption("only this project"))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb status --project shop"))
  .action(async (options: ProjectOption & JsonOption) => {
    const client = connect();
    const project = await findProject(options);
    const page = await client.list("attention", { project });
    // Asked for apart, since a critical item can lie beyond the first page.
    const { watermark: at, asOf } = page.snapshot;
    const criticals = page.nextCursor
      ? await client.list("attention", { project, severity: "critical", at, asOf })
      : page;
    const critical = [...byId([...page.items, ...criticals.items]).values()].filter(
      ({ severity }) => severity === "critical",
    );
    const beyond = critical.filter(({ id }) => !page.items.some((item) => item.id === id));

    printResult(options, { ...page, critical: critical.length > 0 }, ...describe(page, beyond, client.url));
    if (critical.length > 0) process.exitCode = 1;
  });

function describe(page: Page<"attention">, beyond: AttentionItem[], url: string): string[] {
  const { snapshot, items, nextCursor, hiddenCritical } = page;
  if (snapshot.projects.length === 0)
    return ["There is no project yet. Bring evidence in with `ewb import`."];

  const sections = [...groupBy([...items, ...beyond], (item) => item.section)];
  return [
    `${snapshot.projects.join(", ")}, as of ${snapshot.asOf.slice(0, 19).replace("T", " ")} UTC`,
    ...snapshot.sources.flatMap(({ name, state, notes }) =>
      // What is wrong with the ledger has a row of its own.
      state === "current" || name === "ledger"
        ? []
        : [`The source ${name} is ${state}. ${notes?.[0] ?? ""}`.trim()],
    ),
    ...sections.flatMap(([section, rows]) => [
      "",
      HEADINGS[section],
      ...rows.flatMap((row) => formatLines(row, snapshot.projects.length > 1)),
    ]),
    "",
    items.length === 0
      ? "Nothing needs attention."
      : `${nextCursor ? "There is more" : plural(items.length, "item")}: ${url}`,
    ...(hiddenCritical > 0 ? [`Other projects have ${plural(hiddenCritical, "critical item")}.`] : []),
  ];
}

function formatLines({ severity, project, title, detail }: AttentionItem, withProject: boolean): string[] {
  const column = (text: string): string => `  ${text.padEnd("critical".length)}  `;
  return [
    `${column(severity)}${withProject ? `${project}: ` : ""}${title}`,
    ...(detail ? [column("") + detail] : []),
  ];
}
