import { expect, test } from "./fixtures";
import { followLink } from "./people";

test("the printed link opens a workbench that loads nothing from elsewhere", async ({ page, start }) => {
  const workbench = await start({
    before:
      "insert into projects (key, classification, sample, created_at, state_version) values ('kept', 'internal', false, 1, 1)",
  });
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));

  await followLink(page, workbench.signInLink);

  await expect(page).toHaveURL((url) => url.origin === workbench.url && !url.pathname.startsWith("/signin"));
  expect([...origins]).toEqual([workbench.url]);
  expect(await workbench.client.listProjects()).toMatchObject([{ key: "kept" }]);
});
