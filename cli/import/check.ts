import { Option } from "commander";
import { cohortOptions } from "@/cli/agent/options";
import { checkedBy } from "@/cli/options";
import { Name } from "@/server/contract/fields";
import type { CheckImportOptions } from "./check-records";
import type { ImportFormat } from "./format";

export const check: ImportFormat<CheckImportOptions> = {
  options: [
    ...cohortOptions("from the commits' trailers").filter((option) => option.name() !== "resource"),
    new Option(
      "--work-item <name>",
      "joins several tries into one outcome (default: the pull request)",
    ).argParser(checkedBy(Name)),
    new Option("--comment", "keep a comment on the pull request up to date, with GITHUB_TOKEN"),
  ],
  claimsFile: (head) =>
    /^\s*\{/.test(head) &&
    /"verdict"\s*:/.test(head) &&
    /"(?:summary|tree|goals)"\s*:/.test(head) &&
    !/"occurredAt"\s*:/.test(head),
  read: async (request) => (await import("./check-records")).readChecks(request),
};
