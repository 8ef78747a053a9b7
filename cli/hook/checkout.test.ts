import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { findCheckout } from "@/cli/agent/checkout";
import { createShop } from "@/test/shop";
import { recallCheckout } from "./checkout";

test("a second call needs no git, from any folder of the work tree", async () => {
  const { path } = createShop("shop", { "src/a.js": "" });
  const checkout = await recallCheckout(path);
  vi.stubEnv("PATH", "");
  expect(await findCheckout(path)).toBeNull();
  expect(await recallCheckout(join(path, "src"))).toEqual({ ...checkout, root: path });
});

test("a change of configuration, a linked work tree inside, and a move are all seen", async () => {
  const shop = createShop("shop");
  await recallCheckout(shop.path);
  shop.git("config", "ewb.project", "renamed");
  expect(await recallCheckout(shop.path)).toMatchObject({ project: "renamed" });

  const linked = join(shop.path, "linked");
  shop.git("worktree", "add", "--quiet", linked);
  expect(await recallCheckout(linked)).toMatchObject({ root: linked, project: "renamed" });

  const moved = `${shop.path}-moved`;
  renameSync(shop.path, moved);
  expect(await recallCheckout(moved)).toMatchObject({ root: moved, resource: "shop-moved" });
});
