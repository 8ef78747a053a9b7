import { existsSync, statSync } from "node:fs";
import { Command } from "commander";
import { maintain } from "@/cli/maintain";
import { examples, type JsonOption, jsonOption, type ProjectOption, projectOption } from "@/cli/options";
import { printResult, table } from "@/cli/output";
import { credentialPath } from "@/cli/settings";
import type { Check } from "@/server/contract/replies/maintenance";
import { plural } from "@/server/contract/wording";
import { ok, warning } from "@/server/maintenance/settings";

export const command = new Command("doctor")
  .description(
    "Check the settings, each ledger's chain, and the state against a fresh fold. It changes nothing",
  )
  .addOption(projectOption("only this project (default: all)"))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb doctor"))
  .action(doctor);

async function doctor(options: ProjectOption & JsonOption): Promise<void> {
  const items = [...checkCredential(), ...(await maintain((workbench) => workbench.doctor(options.project)))];
  const failures = items.filter(({ state }) => state === "failed").length;
  printResult(
    options,
    { ok: failures === 0, items },
    ...table(
      items.map(({ state, name, project, detail }) => ({
        Result: state,
        Check: name,
        Project: project ?? "",
        Detail: detail,
      })),
    ),
    "",
    failures === 0 ? "No check failed." : `${plural(failures, "check")} failed.`,
  );
  if (failures > 0) process.exitCode = 1;
}

function checkCredential(): Check[] {
  const path = credentialPath();
  if (!existsSync(path)) return [];
  const verdict =
    statSync(path).mode & 0o077
      ? warning(`The mode of ${path} lets other users at an admin's token. Run chmod 600 on it.`)
      : ok("Only its owner can read it");
  return [{ name: "credential", project: null, ...verdict }];
}
