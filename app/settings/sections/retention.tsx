import type { ReactNode } from "react";
import { type Section, submit } from "@/app/settings/section";
import { Input } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { OtherProjects, PROJECTS_SHOWN } from "@/components/project-picks";
import { Block } from "@/components/settings/block";
import { ProjectSelect } from "@/components/settings/project-select";
import { type Column, Table } from "@/components/table/table";
import { parseInput } from "@/server/contract/parse";
import type { RetentionReply } from "@/server/contract/replies/maintenance";
import { Retention } from "@/server/contract/requests/maintenance";
import { plural } from "@/server/contract/wording";
import { setRetention } from "@/server/intake/retention";
import { selectRetention } from "@/server/reporting/settings/health";

const COLUMNS: Column<RetentionReply>[] = [
  {
    header: "Project",
    kind: "subject",
    cell: ({ project, kept, keptBytes, expired, redacted }) => (
      <>
        {project}
        <span className="detail">
          {`${plural(kept, "payload")} kept (${Math.ceil(keptBytes / 1024).toLocaleString("en")} KiB), ${expired} expired, ${redacted} redacted`}
        </span>
      </>
    ),
  },
  { header: "Retention", kind: "fact", cell: ({ payloadDays }) => `Kept ${describeSpan(payloadDays)}` },
];

export const retention: Section = {
  slug: "retention",
  title: "Retention",
  adminsOnly: false,
  async draw({ snapshot, scene }): Promise<ReactNode> {
    const rows = (await selectRetention(snapshot)).map((row) => ({ id: row.project, ...row }));
    return (
      <>
        <Block
          title="Retention"
          about="Payloads are logs, prompts and failure output. When one expires its text is deleted; its entry, its digest and every count stay."
        >
          <Table
            scene={scene}
            caption="Retention"
            columns={COLUMNS}
            sections={[{ rows: rows.slice(0, PROJECTS_SHOWN), empty: "No projects yet." }]}
          />
          <OtherProjects count={rows.length} />
        </Block>
        {snapshot.caller.admin && rows.length > 0 && (
          <Block
            title="Change it"
            about="Payloads that are already older go within a minute, and cannot be brought back."
          >
            <Form name="retention" submit={change} label="Set retention" look="primary">
              <ProjectSelect keys={rows.map(({ id }) => id)} />
              <Input
                name="payloadDays"
                label="Days to keep payloads"
                hint="From their arrival. Empty keeps them for ever."
                type="number"
                min={1}
                max={3650}
              />
            </Form>
          </Block>
        )}
      </>
    );
  },
};

function describeSpan(days: number | null): string {
  return days === null ? "for ever" : `for ${plural(days, "day")}`;
}

async function change(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const [project = "", days] = [text("project"), text("payloadDays")];
    const input = parseInput(Retention, { payloadDays: days === undefined ? null : Number(days) });
    await setRetention(db, caller, project, input);
    return { done: `${project} keeps payloads ${describeSpan(input.payloadDays)}.` };
  });
}
