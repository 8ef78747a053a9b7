import { parse } from "csv-parse/sync";
import { ids } from "@/server/contract/ids";
import { attempt, goal, proof, pullRequest, verification } from "@/test/records";
import { expect, test } from "./project";
import { download, pane, rows, takeAction } from "./reading";

test("What changed shows a new break of a fixed goal, and takes archiving for no recovery", async ({
  shop,
  page,
}) => {
  const { watermark: red } = await shop.send(
    ["cart", "tax"].map((key) => [goal(key), proof(key, "aaaaaaa", "failed")]),
  );
  await shop.send(proof("cart", "bbbbbbb", "passed"));
  await shop.send(proof("cart", "ccccccc", "failed"));
  await shop.open(`/proofs/${ids.goal(shop.key, "tax")}`);
  await takeAction(page, "Archive");
  await expect(pane(page).getByRole("status")).toContainText("Archived.");

  await shop.open(`/changes?since=${red}`);
  await expect(page.getByRole("row", { name: /“cart”.*Failing, since ccccccc/ })).toBeVisible();
  await expect(page.getByRole("main")).toContainText("Got worse");
  await expect(page.getByRole("main")).not.toContainText("Got better");
});

test("Activity and its export keep the proofs and verifications of a resource or a model", async ({
  shop,
  page,
}) => {
  const cohort = { resource: "web", model: "large" };
  await shop.send(goal("web", { resource: "web" }), attempt("ours", { cohort, commit: "aaaaaaa" }));
  await shop.send(attempt("theirs"));
  await shop.send(verification("theirs"));
  await shop.send(verification("ours"));
  await shop.send(proof("web", "aaaaaaa", "passed"));

  for (const filter of ["resource=web", "model=large"]) {
    for (const state of ["proof", "verification"]) {
      await shop.open(`/activity?${filter}&state=${state}`);
      await expect(rows(page)).toHaveCount(1);
      expect(parse((await download(page, "CSV")).text, { columns: true })).toMatchObject([{ type: state }]);
    }
  }
});

test("a pull request is found by its number, and only in its own repository", async ({ shop, page }) => {
  await shop.send(
    pullRequest("By address", { url: "https://git.test/acme/shop/pull/43" }),
    pullRequest("By full name", { ref: "acme/shop#44" }),
    pullRequest("By number", { ref: "#45" }),
  );

  for (const [q, name] of [
    ["#43", "By address"],
    ["#44", "By full name"],
    ["other/repo#45", "No matches"],
  ]) {
    await shop.open(`/search?${new URLSearchParams({ q })}`);
    await expect(page.getByRole("heading", { name })).toBeVisible();
  }
});
