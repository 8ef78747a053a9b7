import { ids } from "@/server/contract/ids";
import { attempt, goal, proof, verified } from "@/test/records";
import { enterPassword, PASSWORD, signInByLink } from "./people";
import { expect, openProject, test } from "./project";
import { download, expectAccessible, openRow, pane, rows, takeAction } from "./reading";

test("a viewer is told why there are no buttons, and a person with no role why there is nothing", async ({
  workbench,
  page,
}) => {
  const shop = await openProject(workbench, page, "viewer");
  await shop.send(verified(1));
  await shop.open(`/autonomy/${shop.cohortId}`);
  await expect(pane(page)).toContainText(`Only an operator of ${shop.key} can act on this.`);

  await workbench.client.changeUser(shop.login, { roles: { [shop.key]: null } });
  await shop.open("/attention");
  await expect(page.getByRole("heading", { name: "You have no role in any project" })).toBeVisible();
  await expectAccessible(page);
});

test("an admin needs their old password under People too, and is warned before revoking the local token", async ({
  workbench,
  shop,
  page,
}) => {
  const login = `admin-of-${shop.key}`;
  const { id } = await workbench.client.createUser({ login, admin: true, password: PASSWORD });
  await page.context().clearCookies();
  await shop.open(`/settings/people?person=${id}`);
  await enterPassword(page, login);
  await page.getByLabel("Current password").fill("not the password");
  await page.getByLabel("New password").fill("another password for tests");
  await page.getByRole("button", { name: "Set password" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The current password is not right");

  await shop.open("/settings/tokens");
  await page.getByText("Revoke Local command line…").click();
  await expect(page.getByText("They stop working until the workbench is restarted")).toBeVisible();
});

test("an export is historical only from a page of the past, and holds what the page showed", async ({
  shop,
  page,
}) => {
  await shop.send(attempt("shown"));
  await shop.open("/verification");
  const { watermark } = await shop.send(attempt("later"));
  const exported = async () => JSON.parse((await download(page, "JSON")).text);
  expect(await exported()).toMatchObject({ snapshot: { historical: false }, items: [{ attempt: "shown" }] });

  await shop.open(`/verification?at=${watermark}`);
  expect((await exported()).snapshot.historical).toBe(true);
});

test("a log has its colours, a cause no raw id, and what is no commit is refused", async ({ shop, page }) => {
  const payload =
    "\u001b[31m1 failed\u001b[0m \u001b]8;;https://docs.test\u0007<b>see</b>\u001b]8;;\u0007\u001b[2K";
  const links = [{ kind: "request", ref: `ent_${"a".repeat(24)}` }];
  await shop.send(goal("works"), proof("works", "aaaaaaa", "failed", { payload, links }));
  await shop.open(`/proofs/${ids.goal(shop.key, "works")}`);
  await expect(pane(page)).not.toContainText("ent_");
  await pane(page).getByText("Run a commit…").click();
  await pane(page).getByRole("textbox", { name: "Commit" }).fill("last friday");
  await pane(page).getByRole("button", { name: "Run a commit" }).click();
  await expect(pane(page).getByRole("alert")).toContainText("That is not the hash of a commit.");

  await pane(page).getByRole("link", { name: "The proof" }).first().click();
  await pane(page).getByRole("link", { name: "Open it" }).click();
  await expect(pane(page).locator("pre").first()).toHaveText("1 failed <b>see</b>");
  await expect(pane(page).locator("pre .bad")).toHaveText("1 failed");
});

test("a ledger that is ahead of the clock is named in Attention", async ({ start, page }) => {
  const ahead = `create function ahead() returns trigger language plpgsql
      as 'begin new.position = greatest(new.position, old.position + 1, 4000000000000000); return new; end';
    create trigger ahead before update on head for each row execute function ahead()`;
  const shop = await openProject(await start({ before: ahead }), page);
  await shop.open("/attention");
  await openRow(page, "The database's clock is behind the ledger");
  await expect(pane(page)).toContainText("the last commit is dated 2096-");
  await expect(page.getByText("All sources current")).toBeHidden();
  await expectAccessible(page);
});

test("once evidence is refused for want of room, Attention, health and `ewb status` say so", async ({
  start,
  page,
}) => {
  const full = `create function full_disk() returns trigger language plpgsql
      as $$ begin raise 'could not extend file' using errcode = '53100'; end $$;
    create trigger full_disk before insert on entries for each row when (new.type = 'attempt') execute function full_disk()`;
  // The worker would find room for other entries, and end the trouble.
  const workbench = await start({ before: full, args: ["--no-worker"] });
  const shop = await openProject(workbench, page);
  await expect(shop.send(attempt("disaster", { critical: true }))).rejects.toThrow();

  await shop.open("/attention");
  await expect(rows(page).first()).toContainText("Evidence cannot be recorded");
  expect((await fetch(shop.url("/api/health"))).status).toBe(503);
  expect(await workbench.ewb(["status", "--project", shop.key])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Evidence cannot be recorded"),
  });
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true });

  test("each control is 44 px, and so is each row that opens", async ({ workbench, shop, page }) => {
    await shop.send(verified(12), goal("works"), proof("works", "aaaaaaa", "failed"));
    await signInByLink(page, workbench);
    for (const path of [
      "/attention",
      "/findings",
      `/autonomy/${shop.cohortId}`,
      "/changes",
      "/settings/tokens",
    ]) {
      await shop.open(`${path}?project=${shop.key}`);
      const small = await page.locator("a, button, summary, select, input").evaluateAll((all) =>
        all.flatMap((control) => {
          const target = control.matches("[data-row]")
            ? control.closest("tr")!
            : (control.closest("label") ?? control);
          const { width, height } = target.getBoundingClientRect();
          const isInSentence = control.matches(":is(p, dd, .detail, .particulars) a, .skip");
          return control.checkVisibility() && !isInSentence && Math.min(width, height) < 44
            ? control.outerHTML
            : [];
        }),
      );
      expect.soft(small, path).toEqual([]);
    }
    await shop.open(`/findings?project=${shop.key}`);
    await rows(page)
      .first()
      .tap({ position: { x: 4, y: 4 } });
    await takeAction(page, "Escalate");
    await expect(pane(page).getByRole("status")).toContainText("Escalated.");
  });
});
