import type { ReactNode } from "react";
import { type Section, submit } from "@/app/settings/section";
import { Command } from "@/components/copy";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Block } from "@/components/settings/block";
import { PartTable } from "@/components/settings/part-table";
import { Problem } from "@/server/contract/problem";
import { plural } from "@/server/contract/wording";
import { rebuildProject } from "@/server/maintenance/rebuild";
import { selectHealth } from "@/server/reporting/settings/health";

const ABOUT =
  "Nothing trails the ledger: state is written in the same commit as its evidence, and trends and search are read live. State is stale only after a failed rebuild or an upgrade.";

export const status: Section = {
  slug: "status",
  title: "Status",
  adminsOnly: false,
  async draw({ snapshot, scene }): Promise<ReactNode> {
    const { admin } = snapshot.caller;
    return (
      <>
        <Block title="Status" about={ABOUT}>
          <Form name="rebuild" submit={rebuild}>
            <PartTable scene={scene} parts={await selectHealth(snapshot)} rebuilds={admin} />
          </Form>
        </Block>
        {admin && (
          <Block title="Upkeep" about="Both work while the workbench runs.">
            <div className="way">
              <p>Check the settings, each chain, and the state against a fresh fold:</p>
              <Command>ewb doctor</Command>
            </div>
            <div className="way">
              <p>Save everything in one file:</p>
              <Command>ewb backup</Command>
            </div>
          </Block>
        )}
      </>
    );
  },
};

async function rebuild(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const { project, entries, error } = await rebuildProject(db, caller, text("project") ?? "");
    if (error)
      throw new Problem(
        "action_failed",
        `The rebuild failed, and ${project} keeps its earlier state. ${error}`,
      );
    return { done: `${project} is rebuilt from ${plural(entries, "entry", "entries")}.` };
  });
}
