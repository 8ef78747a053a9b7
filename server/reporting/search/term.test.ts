import { expect, test } from "vitest";
import { parseTerm } from "./term";

test.each([
  ["#42", null],
  [" 42 ", null],
  ["PR 42", null],
  ["pr#42", null],
  ["Shop/API#42", "shop/api"],
  ["https://git.test/shop/api/pull/42/files?w=1", "shop/api"],
  ["https://git.test/shop/api/-/merge_requests/42", "shop/api"],
])("%j names pull request 42", (typed, repository) => {
  expect(parseTerm(typed).pull).toEqual({ number: "42", repository });
});

test.each([
  "9F2C1E7",
  "https://git.test/shop/api/commit/9f2c1e7#diff",
  "https://git.test/a/b/pull/4/commits/9f2c1e7",
])("%j names a commit and no pull request", (typed) => {
  expect(parseTerm(typed)).toMatchObject({ commit: "9f2c1e7", pull: null });
});
