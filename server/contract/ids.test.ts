import canonicalize from "canonicalize";
import fc from "fast-check";
import { expect, test } from "vitest";
import { digest, digestWithoutNulls, sha256 } from "./ids";

test("a digest is over the text that an implementation of RFC 8785 gives", () => {
  const keyed = fc.dictionary(fc.nat(30).map(String), fc.jsonValue({ stringUnit: "binary" }));
  const agrees = (value: unknown) => digest(value) === sha256(canonicalize(value)!);
  fc.assert(fc.property(fc.oneof(keyed, fc.jsonValue({ stringUnit: "binary" })), agrees), {
    seed: 1,
    numRuns: 2000,
  });
});

test("a field that is null can count as left out, and an item that is null keeps its place", () => {
  expect(digestWithoutNulls({ b: null, a: [{ c: null }, null, 0] })).toBe(digest({ a: [{}, null, 0] }));
});
