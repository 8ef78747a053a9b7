import { headers } from "next/headers";
import type { ReactNode } from "react";
import { readOrigin } from "@/app/auth/address";
import { type Section, submit } from "@/app/settings/section";
import { Input, Select } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import type { Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { ProjectSelect } from "@/components/settings/project-select";
import { Remove } from "@/components/settings/remove";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { NewWebhook, WEEKLY_CADENCE, type WebhookFormat, type WebhookView } from "@/server/contract/jobs";
import { parseInput } from "@/server/contract/parse";
import { line, plural } from "@/server/contract/wording";
import { addWebhook, listWebhooks, nameOf, removeWebhook } from "@/server/jobs/notifications/webhooks";
import { sortBy } from "@/server/lib/collections";
import { authorizedKeys } from "@/server/reporting/snapshot";

type Delivery = WebhookView["deliveries"][number] & { receiver: string };

const FORMAT_NAMES: Record<WebhookFormat, string> = { standard: "Standard Webhooks", slack: "Slack" };
const FORMAT_OPTIONS = [
  { value: "", label: "Automatic" },
  ...Object.entries(FORMAT_NAMES).map(([value, label]) => ({ value, label })),
];

const COLUMNS: Column<WebhookView>[] = [
  {
    header: "State",
    kind: "state",
    cell: ({ gone }) => (
      <Status status={gone ? "unavailable" : "active"}>{gone ? "Stopped" : "Active"}</Status>
    ),
  },
  {
    header: "Address",
    kind: "subject",
    cell: ({ id, url, weekly, gone }) => (
      <>
        {url}
        <span className="detail">In Attention and Activity: {nameOf({ id, url })}</span>
        {weekly && (
          <span className="detail">
            Gets the weekly report{" "}
            {weekly.cadence === WEEKLY_CADENCE ? "on Mondays at 9" : `at “${weekly.cadence}”`}, {weekly.zone}
          </span>
        )}
        {gone && <span className="detail">The receiver answered 410. Remove it, and add it again.</span>}
      </>
    ),
  },
  { header: "Project", kind: "aside", cell: ({ project }) => project },
  { header: "Format", kind: "aside", cell: ({ format }) => FORMAT_NAMES[format] },
  {
    header: "Remove",
    kind: "fact",
    cell: ({ id, url }) => <Remove id={id} name={url} effect="Stop sending" />,
  },
];

export const webhooks: Section = {
  slug: "webhooks",
  title: "Webhooks",
  adminsOnly: true,
  async draw({ db, snapshot, scene }): Promise<ReactNode> {
    const rows = await listWebhooks(db, snapshot.caller);
    const sent = rows.flatMap(({ id, url, deliveries }) =>
      deliveries.map((each) => ({ ...each, receiver: nameOf({ id, url }) })),
    );
    const latest = sortBy(sent, ({ triedAt }) => [triedAt]).reverse();
    return (
      <>
        <Block
          title="Webhooks"
          about="Each is told of its project’s critical and high findings, escalations, revokes and recoveries."
        >
          <Form name="remove" submit={remove}>
            <Table
              scene={scene}
              caption="Webhooks"
              columns={COLUMNS}
              sections={[{ rows, empty: "No webhook yet." }]}
            />
          </Form>
        </Block>
        {latest.length > 0 && (
          <Block title="Latest deliveries" about="An uncertain one was sent, and got no answer.">
            <Table
              scene={scene}
              caption="Latest deliveries"
              columns={deliveryColumns(scene)}
              sections={[{ rows: latest }]}
            />
          </Block>
        )}
        <Block title="New webhook" about="Messages are signed, and hold no payload.">
          <Form name="webhook" submit={add} label="Add webhook" look="primary">
            <ProjectSelect keys={authorizedKeys(snapshot)} />
            <Input name="url" label="Address" hint="Such as https://alerts.example.com/ewb." required />
            <Select
              name="format"
              label="Format"
              hint="Automatic knows Slack’s incoming webhooks."
              options={FORMAT_OPTIONS}
            />
            <Select
              name="weekly"
              label="Weekly report"
              hint="The overview of the last seven days."
              options={[
                { value: "", label: "No" },
                { value: scene.zone, label: `Mondays at 9, ${scene.zone}` },
              ]}
            />
          </Form>
        </Block>
      </>
    );
  },
};

function deliveryColumns(scene: Scene): Column<Delivery>[] {
  return [
    { header: "State", kind: "state", cell: ({ state }) => <Status status={state} /> },
    {
      header: "Message",
      kind: "subject",
      cell: ({ title, receiver, detail, tries, retryAt }) => (
        <>
          {title}
          <span className="detail">
            {line(receiver, plural(tries, "try", "tries"), detail)}
            {retryAt && (
              <>
                {" "}
                Next try <Ago scene={scene} at={retryAt} />.
              </>
            )}
          </span>
        </>
      ),
    },
    { header: "Last try", kind: "time", cell: ({ triedAt }) => <Ago scene={scene} at={triedAt} /> },
  ];
}

async function add(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const typed = parseInput(NewWebhook, {
      project: text("project"),
      url: text("url"),
      format: text("format"),
      weekly: text("weekly") && { zone: text("weekly") },
    });
    const { secret } = await addWebhook(db, caller, typed, readOrigin(await headers()).origin);
    return { done: "Copy its signing secret now: it is not shown again.", secret };
  });
}

async function remove(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    await removeWebhook(db, caller, text("id") ?? "");
    return { done: "Nothing more is sent to it, and what it missed has left Attention." };
  });
}
