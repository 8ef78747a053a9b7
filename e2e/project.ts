import type { Page } from "@playwright/test";
import { Client, type EvidenceInput } from "@/client";
import { ids } from "@/server/contract/ids";
import { COHORT, freshId, type Sendable, stamped } from "@/test/records";
import type { Workbench } from "@/test/workbench";
import { test as base } from "./fixtures";
import { signInByLink } from "./people";

export { expect } from "./fixtures";

type Project = Awaited<ReturnType<typeof openProject>>;

/** `shop` is a new project in the file's workbench, and the page is signed in as its operator, who sees no other. */
export const test = base.extend<{ shop: Project }>({
  shop: async ({ workbench, page }, use) => use(await openProject(workbench, page)),
});

export async function openProject(workbench: Workbench, page: Page, role = "operator") {
  const admin = workbench.client;
  const key = `${freshId("shop")}-${process.pid}`;
  const login = `${role}-of-${key}`;
  await admin.createProject({ key });
  await admin.createUser({ login, roles: { [key]: role } });
  const { token } = await admin.createToken({ name: "CI", role: "operator", projects: [key] });
  const client = new Client({ url: workbench.url, token });
  await signInByLink(page, workbench, login);
  return {
    key,
    login,
    client,
    cohortId: ids.cohort(key, COHORT),
    url: (path: string) => workbench.url + path,
    open: (path: string) => page.goto(workbench.url + path),
    send: (...records: Sendable[]) => send(client, key, records),
    admit: async (level: number) =>
      (await client.admission({ project: key, cohort: COHORT, level })).decision,
    finding: async (detector: string) => (await client.list("findings", { q: detector })).items[0]!,
  };
}

/** With `from`, the records are an import of that name. */
export function send(client: Client, project: string, records: Sendable[], from?: string) {
  const sent = stamped(records, project, Date.now() * 1000) as EvidenceInput[];
  return client.sendEvidence(sent, { import: from, source: from });
}
