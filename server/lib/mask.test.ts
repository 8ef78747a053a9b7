import { expect, test } from "vitest";
import { mask, maskAll } from "./mask";

// Put together here, so that no scanner takes this file for a leak.
const RANDOM = "aB3d".repeat(9);
const key = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  [`push with ghp_${RANDOM} failed`, "push with [masked] failed"],
  [`github_pat_${RANDOM}`, "[masked]"],
  [`ewb_${RANDOM}`, "[masked]"],
  [`key sk-ant-api03-${RANDOM}.`, "key [masked]."],
  [`sk_live_${RANDOM}`, "[masked]"],
  [`AKIA${"A1".repeat(8)}`, "[masked]"],
  [`eyJ${RANDOM}.${RANDOM}.${RANDOM}`, "[masked]"],
  [`authorization: bearer ${"abcd".repeat(4)}`, "authorization: bearer [masked]"],
  [`{"Authorization": "Basic ${RANDOM}=="}`, '{"Authorization": "Basic [masked]"}'],
  [`sent Bearer ${RANDOM}`, "sent Bearer [masked]"],
  ["postgres://app:p@ss@db:5432/shop", "postgres://[masked]@db:5432/shop"],
  ["https://ci.test/log?token=abcd1234&page=2", "https://ci.test/log?token=[masked]&page=2"],
  ["DB_PASSWORD=hunter", "DB_PASSWORD=[masked]"],
  ['{"api_key": "two words"}', '{"api_key": [masked]}'],
  [`a\n${key("BEGIN")}\nMIIE\n${key("END")}\nb`, "a\n[masked]\nb"],
  [`a\n${key("BEGIN")}\nMIIE`, "a\n[masked]"],
  ["at /home/dev/shop/a.ts:3", "at ~/shop/a.ts:3"],
  ["file:///Users/dev/a.ts", "file://~/a.ts"],
  ["/root/.npmrc", "~/.npmrc"],
  ["C:\\Users\\dev\\shop", "~\\shop"],
])("%j is masked", (text, masked) => {
  expect(mask(text)).toBe(masked);
});

test.each([
  "Bearer authentication is required",
  "The route accepts bearer authorization.",
  "SyntaxError: Unexpected token: '}'",
  "the token: expired, or the password: wrong",
  "max_tokens=4096",
  "sk-1234-fix-the-login-page-layout",
  "task-ABCDEFGHIJKLMNOPQRSTUVWXYZ",
  "app/home/page.tsx and https://shop.test/home/deals",
  "/rootfs/etc",
  "git@git.test:shop/api.git",
  "https://registry.test/@scope/name",
  "9f2c1e7a9f2c1e7a9f2c1e7a9f2c1e7a9f2c1e7a",
])("%j is left alone", (text) => {
  expect(mask(text)).toBe(text);
});

// At this length a quadratic pattern runs for hours, far past the limit that ends a hung test.
test.each([
  "eyJ",
  "eyJaaaaaaaaa.",
  "sk-",
  "://",
  "://a:",
  "token:",
  "token='",
  "Bearer ",
  "/home/",
  "a",
  key("BEGIN"),
  "-----BEGIN ",
])("4 MiB of %j does not hide a secret before it, or hang", (unit) => {
  const masked = mask(`ghp_${RANDOM} ${unit.repeat(2 ** 22 / unit.length)}`);
  expect(masked.slice(0, 9)).toBe("[masked] ");
});

test.each([
  ["password=", "", "password=[masked]"],
  ["ghp_", "", "[masked]"],
  ["sk-", "", "[masked]"],
  ["eyJ", `.${RANDOM}.${RANDOM}`, "[masked]"],
  [`eyJ${RANDOM}.`, `.${RANDOM}`, "[masked]"],
  ["Authorization: Basic ", "", "Authorization: Basic [masked]"],
  ["Bearer ", "", "Bearer [masked]"],
])("one token of 8 MiB after %j is masked", (before, after, masked) => {
  expect(mask(`語 ${before}${"aB3d".repeat(2 ** 21)}${after} end`).slice(0, 99)).toBe(`語 ${masked} end`);
});

test("every string in a value is masked, and nothing else changes", () => {
  const value = { links: [{ url: "/home/dev/a" }], count: 3, none: null };
  expect(maskAll(value)).toEqual({ ...value, links: [{ url: "~/a" }] });
});
