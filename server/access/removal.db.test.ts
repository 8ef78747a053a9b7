import { expect, test } from "vitest";
import { projects } from "@/db/schema/access";
import { apiOf } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, COHORT, stamped } from "@/test/records";
import { projectNamed } from "./projects";

const newProject = useProjects();

async function newSample() {
  const sample = await newProject();
  await sample.db.queries.update(projects).set({ sample: true }).where(projectNamed(sample.key));
  await sample.send(attempt("a1", { critical: true }));
  return sample;
}

test("a removed sample answers as a project that does not exist, and its key stays taken", async () => {
  const [shop, sample] = [await newProject(), await newSample()];
  const { key } = sample;
  const admin = apiOf(shop, "admin");
  const [item] = await admin.items(`/attention?project=${key}`);

  expect((await admin.request("DELETE", `/projects/${key}`)).status).toBe(204);

  expect((await admin.items("/projects")).map((project) => project.key)).toEqual([shop.key]);
  expect(await admin.items("/attention")).toEqual([]);
  expect((await admin.items("/activity"))[0].title).toBe(`The sample project ${key} is removed`);
  const records = stamped([attempt("a2")], key, shop.now());
  const replies = [
    await admin.get(`/attention?project=${key}`),
    await admin.get(`/cohorts/${item.id}`),
    await admin.post("/admission", { project: key, cohort: COHORT, level: 0 }),
    await admin.act("autonomy.cap", item, { level: 0 }),
    await admin.request("PATCH", `/projects/${key}`, { classification: "restricted" }),
    await admin.request("PUT", `/projects/${key}/retention`, { payloadDays: 30 }),
    await admin.request("DELETE", `/projects/${key}`),
    await apiOf(sample, "verifier").post("/evidence", records),
  ];
  expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 404));
  for (const { body } of [await admin.post("/projects", { key }), await admin.post("/evidence", records)])
    expect(body.detail).toBe(
      `The key "${key}" belongs to a sample project that was removed. Choose another.`,
    );
});

test("real evidence cannot be removed, nor a sample that still calls out", async () => {
  const [shop, sample] = [await newProject(), await newSample()];
  const admin = apiOf(shop, "admin");
  await admin.post("/webhooks", { project: sample.key, url: "http://127.0.0.1:9/never-called" });

  const refusal = async ({ key }) => (await admin.request("DELETE", `/projects/${key}`)).body.detail;
  expect(await refusal(shop)).toContain("Only a sample project can be removed");
  expect(await refusal(sample)).toContain("has a webhook; remove that first");
  expect((await admin.items("/projects")).map(({ key }) => key)).toEqual(
    expect.arrayContaining([shop.key, sample.key]),
  );
});
