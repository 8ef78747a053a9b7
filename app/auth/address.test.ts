import { expect, test } from "vitest";
import { readOrigin, returnPath, signInPath } from "./address";

test("sign-in comes back to the same page and query", () => {
  const link = "/proofs/gol_1?at=2026-01-02T03%3A04%3A05Z&q=a+b";
  expect(returnPath(new URL(signInPath(link), "http://localhost").searchParams.get("next"))).toBe(link);
});

test.each([
  "https://elsewhere.invalid/",
  "//elsewhere.invalid",
  "/\\elsewhere.invalid",
  "/\t/elsewhere.invalid",
  "/.//elsewhere.invalid",
  "javascript:alert(1)",
  "http://",
  "/signin/link?token=another",
  undefined,
])("sign-in never leads on to %j", (wanted) => {
  expect(returnPath(wanted)).toBe("/");
});

test.each([
  [{ host: "127.0.0.1:4100" }, "http://127.0.0.1:4100"],
  [{ host: "[::1]:4100" }, "http://[::1]:4100"],
  [{ host: "ewb.test", "x-forwarded-proto": "https" }, "https://ewb.test"],
  [{ host: "a", "x-forwarded-host": "ewb.test, a", "x-forwarded-proto": "https, http" }, "https://ewb.test"],
])("the browser's address for %j is %s", (headers, origin) => {
  expect(readOrigin(new Headers(headers)).origin).toBe(origin);
});
