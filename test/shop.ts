import { createRepository, type Files } from "./repository";

export const CART = "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n";
export const BROKEN_CART = "export const total = () => 0;\n";

export const CART_TEST = `import assert from "node:assert";
import test from "node:test";
import { total } from "./cart.js";
test("adds prices", () => assert.equal(total([1, 2]), 3));
`;

export const CHECKOUT = {
  key: "checkout",
  title: "Checkout works",
  command: ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=report.xml"],
  junit: "report.xml",
  protect: ["*.test.js"],
};

/** A small repository with a real test. Its folder's name becomes its project's key. */
export function createShop(name: string, files: Files = {}) {
  const repository = createRepository(name);
  const manifest = { type: "module", scripts: { test: "node --test" } };
  const shop = {
    "package.json": manifest,
    ".gitignore": "report.xml\n",
    "cart.js": CART,
    "cart.test.js": CART_TEST,
  };
  repository.commit("Start", { ...shop, ...files });
  return repository;
}

/** So that a busy machine does not look like an outage to the hook. */
export const PATIENT = { EWB_HOOK_TIMEOUT_MS: "60000" };

export function hookEvent(cwd: string, name: string, fields: object = {}) {
  return JSON.stringify({ session_id: "one", transcript_path: "", cwd, hook_event_name: name, ...fields });
}

export function toolCall(cwd: string, tool_name: string, tool_input: object = {}) {
  return hookEvent(cwd, "PreToolUse", { tool_name, tool_input, tool_use_id: "use" });
}
